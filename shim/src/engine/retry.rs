//! The `retry` option.

use std::time::{Duration, Instant};

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{Args, Binder, CallError, Chunk, Mode, Outcome, Params, Result, Verdict};

const INTERRUPT_POLL: Duration = Duration::from_millis(100);

#[derive(Params)]
struct Retry {
    /// The first one counts too.
    #[default(2)]
    attempts: u32,
    /// The result that ends the attempts.
    #[default(true)]
    until: bool,
    /// In seconds.
    #[default(30)]
    interval: f64,
    /// At most this many more seconds, chosen at random.
    #[default(0)]
    splay: f64,
}

/// Makes as many attempts as the state's `retry` asks for. Test mode makes one, and says what a real run would do.
pub fn as_declared(
    chunk: &Chunk,
    mode: Mode,
    attempt: impl Fn() -> Outcome,
    interrupted: impl Fn() -> bool,
) -> Outcome {
    let retry = match declared(chunk) {
        Ok(Some(retry)) => retry,
        Ok(None) => return attempt(),
        Err(error) => return Outcome::new(Verdict::Failed, error.within("retry")),
    };

    let mut outcome = attempt();
    if mode == Mode::Test {
        let Retry { attempts, until, interval, splay } = retry;
        outcome.comment += &format!(
            "  The state would be retried every {interval} seconds (with a splay of up to {splay} seconds) \
             a maximum of {attempts} times or until a result of {} is returned",
            Value::from(until)
        );
        return outcome;
    }

    let mut history = String::new();
    for number in 1..retry.attempts {
        let succeeded = outcome.verdict == Verdict::Succeeded;
        if succeeded == retry.until || !pause(retry.interval + retry.splay * fastrand::f64(), &interrupted) {
            break;
        }
        let result = Value::from(succeeded);
        let comment = &outcome.comment;
        history += &format!(
            "Attempt {number}: Returned a result of \"{result}\", with the following comment: \"{comment}\"\n"
        );
        outcome = attempt();
    }
    outcome.comment.insert_str(0, &history);
    outcome
}

fn declared(chunk: &Chunk) -> Result<Option<Retry>> {
    let settings = match chunk.args.get("retry") {
        None | Some(Value::None | Value::Bool(false)) => return Ok(None),
        Some(Value::Dict(settings)) => settings.clone(),
        Some(Value::List(settings)) => Args::from_list(settings).keywords,
        Some(Value::Bool(true) | Value::Int(_)) => Dict::new(),
        Some(other) => {
            return Err(CallError::bad_argument(format_args!("must be True or a mapping, not {}", other.kind())));
        }
    };
    Retry::bind(&mut Binder::new(Args::keywords(settings))).map(Some)
}

/// Returns false if the run was interrupted meanwhile.
fn pause(seconds: f64, interrupted: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    let length = Duration::try_from_secs_f64(seconds).unwrap_or_default();
    while !interrupted() {
        match length.checked_sub(start.elapsed()) {
            Some(left) if !left.is_zero() => std::thread::sleep(left.min(INTERRUPT_POLL)),
            _ => return true,
        }
    }
    false
}
