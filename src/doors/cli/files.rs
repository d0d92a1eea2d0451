//! The files that commands read, and where their results go.

use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::{Failure, Outcome, note};
use crate::domain::formats::text::Encoding;

const SQLITE_SIGNATURE: [u8; 16] = *b"SQLite format 3\0";

/// Reads a file of at most `most` bytes. `-` is standard input.
pub(super) fn read_bytes(path: &Path, most: usize) -> Result<Vec<u8>, Failure> {
    let size = path.metadata().map_or(0, |file| file.len()).min(most as u64);
    let mut bytes = Vec::with_capacity(size as usize);
    let mut fill = |source: &mut dyn Read| source.take(most as u64 + 1).read_to_end(&mut bytes);
    let read = if path == "-" {
        fill(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| fill(&mut file))
    };
    if read.map_err(|error| format!("cannot read {}: {error}", path.display()))? > most {
        return Err(format!("{} is longer than the limit of {most} bytes", path.display()).into());
    }
    Ok(bytes)
}

// The `--encoding` option. A doc comment here would become the help of each command that has it.
#[derive(Args)]
pub struct InputEncoding {
    /// The text's encoding, such as windows-1251, shift_jis or cp437 [default: Unicode, else Windows-1252]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl InputEncoding {
    pub(super) fn get(&self) -> Encoding {
        self.encoding.unwrap_or_default()
    }
}

/// Writes to stdout. A reader that stops early, as `head` does, is no failure.
pub(super) fn print(text: impl AsRef<[u8]>) -> Outcome {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

pub(super) fn are_the_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn is_database(path: &Path) -> bool {
    let mut start = [0; SQLITE_SIGNATURE.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SQLITE_SIGNATURE
}

// The `-o` option. It exists because PowerShell's `>` re-encodes text and corrupts everything else.
#[derive(Args)]
pub struct Output {
    /// Write the result to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    /// `None` and `-` are standard output.
    pub(super) fn to(path: Option<PathBuf>) -> Self {
        Self { output: path }
    }

    /// `None` for standard output.
    pub(super) fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-")
    }

    /// Refuses to write over the file that the result is made from. `what` names that file.
    pub(super) fn check_spares(&self, input: &Path, what: &str) -> Result<(), Failure> {
        match self.file().is_some_and(|output| are_the_same_file(input, output)) {
            true => Err(format!("the result would overwrite {what}; choose another file with -o").into()),
            false => Ok(()),
        }
    }

    /// Refuses to send a binary result, which `what` names, to a terminal.
    pub(super) fn check_takes_binary(&self, what: &str) -> Result<(), Failure> {
        match self.file().is_none() && io::stdout().is_terminal() {
            true => Err(format!("{what} is no text for a terminal; name a file with -o").into()),
            false => Ok(()),
        }
    }

    fn open_with(&self, mut options: OpenOptions) -> Result<Box<dyn Write + Send>, Failure> {
        let Some(path) = self.file() else { return Ok(Box::new(io::stdout())) };
        if is_database(path) {
            return Err(format!("{} is a database; choose another file with -o", path.display()).into());
        }
        let file = options.write(true).create(true).truncate(true).open(path);
        Ok(Box::new(file.map_err(|error| format!("cannot write {}: {error}", path.display()))?))
    }

    /// Empties the file, so call it only once there is a result. Hand what came of writing to [`Self::finish`].
    pub(super) fn open(&self) -> Result<Box<dyn Write + Send>, Failure> {
        self.open_with(File::options())
    }

    /// As [`Self::open`], but on Unix only its owner may read a new file.
    pub(super) fn open_for_secret(&self) -> Result<Box<dyn Write + Send>, Failure> {
        #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        self.open_with(options)
    }

    /// Tells the user how writing went. A reader of standard output that stops early is no failure.
    pub(super) fn finish(&self, written: io::Result<()>) -> Outcome {
        match (self.file(), written) {
            (Some(path), Ok(())) => note(format_args!("wrote {}", path.display())),
            (Some(path), Err(error)) => {
                return Err(format!("cannot write {}: {error}", path.display()).into());
            }
            (None, Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
            (None, _) => {}
        }
        Ok(ExitCode::SUCCESS)
    }

    pub(super) fn write(&self, result: impl AsRef<[u8]>) -> Outcome {
        let mut sink = self.open()?;
        self.finish(sink.write_all(result.as_ref()).and_then(|()| sink.flush()))
    }
}
