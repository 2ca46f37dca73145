//! What the simulated customers ask.

use crate::rooms::{Room, Tier};

const MEMBERS: [&str; 12] = [
    "Ana", "Luis", "Sofía", "Marco", "Julia", "Nico", "Inés", "Tomás", "Lucía", "Andrés", "Camila",
    "Raúl",
];

/// The question of task number `task`. No seed changes it, so two batches can be compared.
///
/// Of every 20 tasks, 18 book a room, one wants a quote, and one wants advice that no record can
/// confirm.
pub(super) fn question(task: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(task);
    let (room, tier) = (pick(&Room::ALL, &mut rng), pick(&Tier::ALL, &mut rng));
    let (hours, member) = (rng.u8(1..=8), pick(&MEMBERS, &mut rng));
    match task % 20 {
        9 => format!("Cotiza {room} {tier} {hours}h"),
        19 => format!("¿Qué sala me conviene para {} personas?", hours + 1),
        _ => format!("Reserva {room} {tier} {hours}h para {member}"),
    }
}

/// Not `Rng::choice`, which draws a `usize` and so picks otherwise on a 32-bit machine.
fn pick<T: Copy>(options: &[T], rng: &mut fastrand::Rng) -> T {
    options[rng.u32(0..options.len() as u32) as usize]
}
