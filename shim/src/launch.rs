//! Takes over the process's standard streams and starts serving on them.

mod terminal;

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;

use crate::serve::serve;
use crate::{journal, salt_call};

/// The entry point of the shim executable. On a pty, its one argument is the mark that starts each chunk of output.
/// With [`journal::WATCH`] it is the process that guards a run, and with [`salt_call::CLIENT_FLAG`] it is `salt-call`.
pub fn main() -> ExitCode {
    keep_name_lookups_in_files();
    if let [flag, args @ ..] = &Vec::from_iter(std::env::args_os().skip(1))[..]
        && flag == salt_call::CLIENT_FLAG
    {
        return salt_call::run_client(args);
    }
    let ended = launch();
    salt_call::close();
    match ended {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("brine-shim: {error}");
            ExitCode::FAILURE
        }
    }
}

fn launch() -> io::Result<()> {
    if let [flag, run] = &Vec::from_iter(std::env::args_os().skip(1))[..]
        && flag == journal::WATCH
    {
        return journal::watch(run.as_ref());
    }
    outlive_hang_ups();
    let (input, mut output) = take_standard_streams()?;
    let ready = format!("{}\n", brine_wire::READY_MARKER);
    let Some(mark) = std::env::args_os().nth(1) else {
        output.write_all(ready.as_bytes())?;
        return serve(input, output);
    };
    terminal::make_raw(&input)?;
    output.write_all(ready.as_bytes())?;
    serve(terminal::Input::new(input), terminal::Output::new(output, mark.into_encoded_bytes()))
}

/// A pty that loses its connection sends SIGHUP. Commands would inherit it if the signal were ignored, so it is caught.
fn outlive_hang_ups() {
    extern "C" fn go_on(_signal: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGHUP, go_on as *const () as libc::sighandler_t) };
}

/// Moves stdin and stdout to descriptors that no child inherits. From then on, whatever reads
/// stdin finds it empty and whatever prints goes to stderr, so neither can disturb a frame.
fn take_standard_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok((input.into(), output.into()))
}

/// A static glibc crashes when it loads the host's NSS modules. The shim asks libc for no names,
/// and this keeps a dependency that does from ending the run.
fn keep_name_lookups_in_files() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        for (database, services) in
            [(c"passwd", c"files"), (c"group", c"files"), (c"shadow", c"files"), (c"hosts", c"files dns")]
        {
            // SAFETY: both arguments are static C strings, and no other thread runs yet.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
