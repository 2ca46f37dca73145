//! Stopping early. A signal only sets a flag: whoever waits notices it and returns [`Stopped`],
//! so that children are ended and the terminal is restored by the ordinary way out.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch_signals() -> io::Result<()> {
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&SIGNALLED))?;
    }
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&SIGNALLED))?;
    Ok(())
}

/// Stops one piece of work, on request or on a signal.
#[derive(Default)]
pub struct Stop(AtomicBool);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Stopped> {
        if self.0.load(Ordering::Relaxed) { Err(Stopped) } else { check_signals() }
    }
}

pub fn check_signals() -> Result<(), Stopped> {
    if SIGNALLED.load(Ordering::Relaxed) { Err(Stopped) } else { Ok(()) }
}

#[derive(Debug, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;
