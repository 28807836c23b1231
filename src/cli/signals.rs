//! Ctrl-C and SIGTERM. They end the command at once, but for the time in which there are trials to end first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Error, Result};
use crate::executor::Interrupt;

/// The exit status after either signal.
pub const INTERRUPTED: u8 = 130;
const STOPPING: [i32; 2] = [SIGINT, SIGTERM];

pub struct Signals {
    pub interrupt: Interrupt,
    ends_at_once: Arc<AtomicBool>,
}

impl Signals {
    pub fn watch() -> Result<Self> {
        let failed = |cause| Error::failed(format!("cannot watch for Ctrl-C: {cause}"));
        let (interrupt, ends_at_once) = (Interrupt::default(), Arc::new(AtomicBool::new(true)));
        for signal in STOPPING {
            signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED.into(), ends_at_once.clone())
                .map_err(failed)?;
        }
        let (mut received, raised) =
            (signal_hook::iterator::Signals::new(STOPPING).map_err(failed)?, interrupt.clone());
        std::thread::spawn(move || received.forever().for_each(|_| raised.raise()));
        Ok(Self { interrupt, ends_at_once })
    }

    pub fn while_trials_run<T>(&self, run: impl FnOnce(&Interrupt) -> T) -> T {
        self.ends_at_once.store(false, Ordering::SeqCst);
        let result = run(&self.interrupt);
        self.ends_at_once.store(true, Ordering::SeqCst);
        result
    }
}
