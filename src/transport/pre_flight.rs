//! Runs the user's `ssh_pre_flight` script, as the login user, before anything else.

use super::error::{Result, TransportError, printable};
use super::process::{Pty, command_line};
use super::{Connection, PreFlight, bootstrap};

/// Takes the script's size and then its arguments; the script itself comes on stdin.
const RUNNER: &str = concat!(
    r#"file=$(mktemp) || exit; head -c "$1" >"$file" && shift && /bin/sh "$file" "$@" </dev/null; "#,
    r#"status=$?; rm -f "$file"; exit $status"#
);

pub async fn run(connection: &Connection, pre_flight: &PreFlight) -> Result<()> {
    let failed = |cause: String| {
        TransportError::Bootstrap(format!("the pre-flight script {} {cause}", pre_flight.script.display()))
    };
    // The script may be what installs sudo, so a look that fails counts as a first visit.
    if !pre_flight.always && bootstrap::is_cached(connection).await.unwrap_or(false) {
        return Ok(());
    }
    let script =
        std::fs::read_to_string(&pre_flight.script).map_err(|error| failed(format!("is unreadable: {error}")))?;
    let script = script.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let size = script.len().to_string();
    let words = ["/bin/sh", "-c", RUNNER, "brine", &size].into_iter().chain(pre_flight.args.iter().map(String::as_str));
    let process = connection.spawn(&command_line(words)?, connection.pty(Pty::Binary)).await?;
    let output = process.finish(script.as_bytes()).await?;
    if output.status != 0 {
        let said = printable(&[output.stdout, output.stderr].concat());
        return Err(failed(format!("exited with status {}: {said}", output.status)));
    }
    Ok(())
}
