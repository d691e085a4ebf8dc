//! Makes the call that a `salt-call` asks for, and words the reply as Salt does.

use brine_data::{Value, dict};
use brine_wire::{Args, CallError, ErrorKind, Result, Returned, fail};
use parking_lot::RwLock;

use super::options::{self, Options, Wish};
use super::{BAD_USAGE, Call, FAILED, PROGRAM, Reply, UNKNOWN_FUNCTION};
use crate::host::process;
use crate::host::umask::Umask;
use crate::{Host, SALT_VERSION, dispatch, registry};

pub fn reply_to(host: &Host, call: &Call, has_command_ended: &RwLock<bool>) -> Reply {
    let printing = |stdout| Reply { stdout, ..Reply::default() };
    let (function, args, options) = match options::parse(&call.words) {
        Ok(Wish::Call(function, args, options)) => (function, args, options),
        Ok(Wish::Help) => return printing(options::HELP.into()),
        Ok(Wish::Version) => return printing(format!("{PROGRAM} {}.{} (brine)\n", SALT_VERSION.0, SALT_VERSION.1)),
        Err(error) => return Reply::failure(BAD_USAGE, error),
    };
    // A format that brine lacks must be found out before the function acts.
    if options.chooses_format()
        && let Err(error) = printed(host, &function, Value::None, &options)
    {
        let status = if error.kind == ErrorKind::BadArgument { BAD_USAGE } else { FAILED };
        return Reply::failure(status, error);
    }

    let called = dispatch::contained(|| {
        let _holding_the_command = if function.starts_with("state.") {
            let has_ended = has_command_ended.read_recursive();
            if *has_ended {
                fail!("{function} would overlap the states that follow its command; do not run it in the background");
            }
            Some(has_ended)
        } else {
            None
        };
        call_as_client(host, call, &function, args)
    });
    let returned = match called {
        Ok(returned) => returned,
        Err(error) if error.kind == ErrorKind::UnknownFunction => return Reply::failure(UNKNOWN_FUNCTION, error),
        Err(error) => return Reply::failure(FAILED, error),
    };

    let status = status_of(&returned, &options);
    match printed(host, &function, returned.value, &options) {
        Ok(stdout) => Reply { status, ..printing(stdout) },
        Err(error) => Reply::failure(FAILED, format_args!("{function} has run, but its result is lost: {error}")),
    }
}

/// With the client's umask and working directory, and in the turn that the function needs.
fn call_as_client(host: &Host, call: &Call, function: &str, args: Args) -> Result<Returned> {
    let work = || host.in_turn(registry::function_contends(function), |host| host.call(function, args));
    Umask(call.umask).during(|_| match &call.folder {
        Some(folder) => process::in_folder(folder, work),
        None => work(),
    })
}

fn status_of(returned: &Returned, options: &Options) -> u8 {
    if returned.retcode == 0 && !dispatch::reports_failure(&returned.value) {
        return 0;
    }
    // Only the lowest byte is a status, and a failure must not come out as 0.
    match returned.retcode.to_le_bytes()[0] {
        status if options.passes_retcode && status != 0 => status,
        _ => FAILED,
    }
}

/// The outputters are the controller's.
fn printed(host: &Host, function: &str, value: Value, options: &Options) -> Result<String> {
    let mut opts = options.output.clone();
    let format = opts.remove("output");
    opts.insert("fun", function);
    let args = Args::positional([dict! { "local" => value }]).with("out", format).with("opts", opts);
    match host.controller().call("out.out_format", args)?.value {
        Value::Str(text) => Ok(text),
        other => Err(CallError::failed(format_args!("the outputter gave {}", other.kind()))),
    }
}
