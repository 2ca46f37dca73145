//! What the tests stand on.

mod desk;
mod server;
mod turns;
mod valkey;
mod worker;

pub use desk::{Desk, Done};
pub use server::{Answer, Server};
pub use turns::{anthropic, booking, failure, hecho, openai, recorded, recording, text, tool_use};
pub use valkey::{Valkey, redis_store};
pub use worker::{Home, Link, Worker};

pub const ANA: &str = "Reserva Focus pro 3h para Ana";
