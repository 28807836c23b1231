//! Data goes to standard output, and notes to standard error.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

use crate::error::{Error, Result};
pub use crate::runner::note;
use crate::text::harmless_lines;

/// Writes data to standard output. A reader that has gone, as `head` does, is no error.
pub fn write_data(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Prints text, without its styles unless a terminal that wants them is reading.
pub fn print(text: &str) -> Result<()> {
    let plain = anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never;
    write_data(|out| {
        if plain { write!(out, "{}", anstream::adapter::strip_str(text)) } else { out.write_all(text.as_bytes()) }
    })
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    write_data(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

pub fn report_error(error: &Error) {
    let red = anstyle::AnsiColor::Red.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {}", harmless_lines(&error.to_string()));
}

/// Refuses a path whose file would be lost.
pub fn check_is_new(path: &Path) -> Result<()> {
    if path.exists() {
        return Err(Error::input(format!("{} already exists", path.display()))
            .help("move it away, or name another file with `-o`"));
    }
    Ok(())
}
