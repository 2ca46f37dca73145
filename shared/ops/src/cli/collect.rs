//! `reservo collect`.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::receiver::{self, Archive};
use crate::terminal;

/// Receive any agent's OpenTelemetry traces over OTLP/HTTP, and keep them in a file
#[derive(clap::Args)]
#[command(after_help = "A request may hold 16 MiB, before and after it is unzipped.")]
pub struct Args {
    /// Where to listen. Port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:4318", value_parser = address)]
    listen: SocketAddr,

    /// The file to append to, which `reservo report` reads
    #[arg(long, value_name = "FILE", default_value = "TRACES.jsonl")]
    log: PathBuf,

    /// Keep prompts, arguments, results and stack traces, and not only structure and numbers
    #[arg(long)]
    log_content: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let listener = TcpListener::bind(args.listen).with_context(|| {
        format!("cannot listen on {}: name another port with --listen", args.listen)
    })?;
    let archive = Archive::open(&args.log)?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        terminal::warn(
            "whoever can reach this port can write to the file: it has no TLS and no password",
        );
    }
    terminal::print(format_args!(
        "Appending traces to {}. Ctrl-C stops. In your agent's environment, set:\n\
         OTEL_EXPORTER_OTLP_ENDPOINT=http://{address}\n",
        args.log.display()
    ))?;
    match receiver::serve(listener, archive, args.log_content)? {}
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let addresses = text.to_socket_addrs().into_iter().flatten();
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or("write a host and a port, as in 127.0.0.1:4318")
}
