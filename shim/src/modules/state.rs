//! The one `state` function that the host answers. The others are the controller's.

use brine_macros::function;
use brine_wire::Result;

use crate::Host;
use crate::registry::module;

module!(Function "state": running);

/// Return a line on the state run that is in progress on the host, if there is one besides the caller's.
#[function]
fn running(host: &Host, #[default(false)] concurrent: bool) -> Result<Vec<String>> {
    if concurrent {
        return Ok(Vec::new());
    }
    let Some((pid, since)) = host.other_run() else { return Ok(Vec::new()) };
    let time = since.strftime("%Y, %b %d %H:%M:%S%.6f");
    let jid = since.strftime("%Y%m%d%H%M%S%6f");
    Ok(vec![format!("The function \"state.apply\" is running as PID {pid} and was started at {time} with jid {jid}")])
}
