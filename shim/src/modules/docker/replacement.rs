//! Puts a new container in the place of an old one, which is kept until the new one runs.

use std::time::Duration;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Level, Result, fail};

use super::api::Docker;
use super::arguments::Settings;
use super::comparison::{self, ADJUSTED, Difference};
use super::containers::{self, act, again, remove, rename, state_of, stopping};
use super::{at, endpoints, text_at};
use crate::{Host, Probe};

/// The endings of the two containers' names, while one takes over from the other.
const NEW: &str = "-brine-new";
const OLD: &str = "-brine-old";
/// A container that cannot run mostly ends within this time.
const SETTLING: Duration = Duration::from_millis(500);

pub struct Wanted {
    pub docker: Docker,
    pub name: String,
    pub image: String,
    pub settings: Settings,
    pub networks: Dict,
    pub shutdown_timeout: Option<u32>,
}

/// What there is under a name, and what a replacement that was cut short left beside it.
pub struct Present {
    pub container: Option<Value>,
    /// The container is the old one, and has yet to get its name back.
    is_set_aside: bool,
    leftovers: Vec<Value>,
}

impl Present {
    pub fn find(probe: &Probe, docker: &Docker, name: &str) -> Result<Self> {
        let find = |ending| docker.find(probe, "containers", &format!("{name}{ending}"));
        let (named, old) = (find("")?, find(OLD)?);
        let is_set_aside = old.is_some() && named.as_ref().is_none_or(|new| state_of(new) == "stopped");
        let (container, other) = if is_set_aside { (old, named) } else { (named, old) };
        Ok(Self { container, is_set_aside, leftovers: other.into_iter().chain(find(NEW)?).collect() })
    }

    pub fn is_untidy(&self) -> bool {
        self.is_set_aside || !self.leftovers.is_empty()
    }

    pub fn tidy(&self, host: &Host, docker: &Docker, name: &str) -> Result<()> {
        for leftover in &self.leftovers {
            remove(host, docker, leftover, false)?;
        }
        match &self.container {
            Some(old) if self.is_set_aside => rename(host, docker, old, name),
            _ => Ok(()),
        }
    }
}

impl Wanted {
    fn create_as(&self, host: &Host, name: &str, settings: &Settings) -> Result<Value> {
        let request = settings.request(&self.image, &self.networks.clone().into());
        let made = containers::create(host, &self.docker, Some(name), &request)?;
        self.docker.inspect(host, "containers", text_at(&made, "Id"))
    }

    /// Returns the container as it was before it joined its networks. A failure leaves none.
    pub fn create(&self, host: &Host, is_replacement: bool) -> Result<Value> {
        let docker = &self.docker;
        let name = format!("{}{}", self.name, if is_replacement { NEW } else { "" });
        let mut made = self.create_as(host, &name, &self.settings)?;

        let image = docker.inspect(host, "images", text_at(&made, "Image"))?;
        let adjusted = comparison::differences(host, docker, &self.settings, &image, &made)?;
        if !adjusted.is_empty() {
            let keys = Vec::from_iter(adjusted.iter().map(|difference| difference.key.as_str())).join(", ");
            host.log(Level::Warning, format!("Docker sets {keys} of '{}' otherwise than asked", self.name));
            // A label can be given only to a new container.
            let mut settings = self.settings.clone();
            settings.label(ADJUSTED, Vec::from_iter(adjusted.iter().map(Difference::fingerprint)).join(" "));
            remove(host, docker, &made, true)?;
            made = self.create_as(host, &name, &settings)?;
        }
        if let Err(error) = self.connect(host, &made) {
            remove(host, docker, &made, true)?;
            return Err(error);
        }
        Ok(made)
    }

    fn connect(&self, host: &Host, container: &Value) -> Result<()> {
        endpoints::reconcile(host, &self.docker, text_at(container, "Id"), &self.networks, &mut |_, _| {})
    }

    /// Starts it, and with `must_last` fails unless it still runs a moment later.
    pub fn start(&self, host: &Host, container: &Value, must_last: bool) -> Result<()> {
        let action = match state_of(container) {
            "paused" => "unpause",
            _ if containers::keeps_ending(container) => "restart",
            _ => "start",
        };
        let failed = |error: CallError| error.within(format_args!("Failed to start container '{}'", self.name));
        act(host, &self.docker, container, action).map_err(failed)?;
        if !must_last {
            return Ok(());
        }
        std::thread::sleep(SETTLING);
        let Some(now) = again(host, &self.docker, container)? else {
            fail!("Container is not running: it ended at once, and removed itself");
        };
        let has_restarted = action != "unpause" && at(&now, "RestartCount").is_truthy();
        if state_of(&now) != "running" || has_restarted {
            let printed = containers::logs(host, &self.docker, &now, "stdout=1&stderr=1&tail=5").unwrap_or_default();
            let status =
                if has_restarted { String::new() } else { format!(" with status {}", at(&now, "State/ExitCode")) };
            fail!("Container is not running: it ended at once{status}. {}", printed.trim_end());
        }
        // Docker puts a container that has no network back on its first.
        if self.networks.is_empty() { self.connect(host, container) } else { Ok(()) }
    }

    /// Returns the new container. After a failure the old one is back as it was, or the error says why not.
    pub fn replace(&self, host: &Host, old: &Value, start: bool) -> Result<Value> {
        let (docker, name) = (&self.docker, &self.name);
        let new = self.create(host, true).map_err(|error| {
            error.clone().with_message(format_args!("{error}\nThe old container '{name}' is untouched"))
        })?;
        let take_over = || {
            rename(host, docker, old, &format!("{name}{OLD}"))?;
            act(host, docker, old, &stopping(self.shutdown_timeout))?;
            rename(host, docker, &new, name)?;
            if start { self.start(host, &new, true) } else { Ok(()) }
        };
        match take_over() {
            Ok(()) => Ok(new),
            Err(error) => match self.put_back(host, old, &new) {
                Ok(()) => fail!("{error}\nThe old container '{name}' is back in its place"),
                Err(also) => fail!("{error}\nThe old container '{name}' could not be put back: {also}"),
            },
        }
    }

    fn put_back(&self, host: &Host, old: &Value, new: &Value) -> Result<()> {
        let docker = &self.docker;
        remove(host, docker, new, true)?;
        let Some(now) = again(host, docker, old)? else { fail!("it had auto_remove, and went when it was stopped") };
        if containers::name_of(&now) != self.name {
            rename(host, docker, old, &self.name)?;
        }
        if state_of(old) != "stopped" && state_of(&now) == "stopped" {
            act(host, docker, old, "start")?;
            if state_of(old) == "paused" {
                act(host, docker, old, "pause")?;
            }
        }
        Ok(())
    }
}
