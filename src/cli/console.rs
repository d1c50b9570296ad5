//! Where a command's text goes.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use super::error::CliError;
use crate::report::printable;

pub struct Console {
    out: Mutex<Box<dyn Write + Send>>,
    err: Mutex<Box<dyn Write + Send>>,
    /// What `--color auto` comes to.
    pub has_color: bool,
    pub columns: Option<usize>,
    pub shows_progress: bool,
    /// The process ends with the command.
    is_of_process: bool,
}

impl Console {
    pub fn of_process() -> Console {
        let size = terminal_size::terminal_size_of(io::stdout());
        Console {
            out: Mutex::new(Box::new(anstream::AutoStream::always(io::stdout()))),
            err: Mutex::new(Box::new(io::stderr())),
            has_color: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            columns: size.map(|(width, _)| usize::from(width.0)),
            shows_progress: io::stderr().is_terminal(),
            is_of_process: true,
        }
    }

    /// Neither writer is taken for a terminal.
    pub fn new(out: impl Write + Send + 'static, err: impl Write + Send + 'static) -> Console {
        Console {
            out: Mutex::new(Box::new(out)),
            err: Mutex::new(Box::new(err)),
            has_color: false,
            columns: None,
            shows_progress: false,
            is_of_process: false,
        }
    }

    pub fn print(&self, text: &str) -> Result<(), CliError> {
        self.print_all([text])
    }

    pub fn print_all(
        &self,
        pieces: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), CliError> {
        self.print_with(|out| {
            pieces.into_iter().try_for_each(|piece| out.write_all(piece.as_ref().as_bytes()))
        })
    }

    /// Writes to standard output. A reader that has gone, such as `head`, is no error.
    pub fn print_with(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), CliError> {
        let mut out = self.out.lock().unwrap_or_else(PoisonError::into_inner);
        let mut out = BufWriter::new(&mut *out);
        match write(&mut out).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Writes to standard error, if anyone is listening.
    pub fn tell(&self, message: &str) {
        let mut err = self.err.lock().unwrap_or_else(PoisonError::into_inner);
        // Standard error has no buffer, so each piece would be a system call.
        let text: String = message.lines().map(|line| format!("{}\n", printable(line))).collect();
        _ = err.write_all(text.as_bytes());
    }

    /// Freeing a large dump takes a tenth of the run, which a process that is ending can skip.
    pub fn abandon<T>(&self, large: T) {
        if self.is_of_process {
            std::mem::forget(large);
        }
    }
}
