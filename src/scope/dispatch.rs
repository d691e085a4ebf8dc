//! The one dispatcher, for the command line, templates, the mine and the hosts' own calls.

use brine_data::suggest;
use brine_shim::registry;
use brine_wire::{Args, CallError, ErrorKind, Level, PythonKind, Request, Result, Returned, fail};

use super::{Answerer, Scope};
use crate::{Function, output, wrapper};

impl Scope {
    /// Tries the wrapper, and then the host. What the site's Python may define goes to the host first.
    pub fn call(&self, name: &str, args: Args) -> Result<Returned> {
        let own = wrapper::function(name).filter(|_| !self.may_be_custom(PythonKind::Modules, name));
        match (own, &self.remote) {
            (Some(function), _) => self.call_function(name, function, args),
            _ if self.on_trial => fail!("{name} must wait for its state's turn"),
            (None, Some(remote)) if !self.runs_here() => {
                let request = Request::Call { function: name.into(), args, saltenv: self.saltenv.clone() };
                remote.session(&self.fleet)?.request(request, &mut Answerer::new(self)?)
            }
            (None, _) => self.deeper()?.local_host().call(name, args),
        }
    }

    /// A function that touches no host runs in place, which saves a round trip.
    pub fn call_from_template(&self, name: &str, mut args: Args) -> Result<Returned> {
        let is_pure = wrapper::function(name).is_none() && registry::function(name).is_some_and(|it| it.traits.pure);
        if is_pure && !self.may_be_custom(PythonKind::Modules, name) {
            return self.deeper()?.local_host().call(name, args);
        }
        let traits = wrapper::traits(name);
        // As in salt-ssh, only a host's state files get a shell without asking for one.
        if traits.optional_shell && (self.serves_host() || self.runs_here()) {
            args.keywords.entry("python_shell".into()).or_insert(false.into());
        }
        let returned = self.call(name, args)?;
        if returned.retcode != 0 && traits.hides_status {
            let advice = "the template uses its output all the same; ignore_retcode=True says that this is meant";
            output::log(
                Level::Warning,
                self.id(),
                &format!("{name} ended with status {}, and {advice}", returned.retcode),
            );
        }
        Ok(returned)
    }

    /// For a function that the shim does not have.
    pub(super) fn call_for_shim(&self, name: &str, args: Args) -> Result<Returned> {
        let function = wrapper::function(name).ok_or_else(|| self.unknown_function(name))?;
        self.call_function(name, function, args)
    }

    pub fn has_function(&self, name: &str) -> Result<bool> {
        Ok(is_built_in(name) || self.custom(PythonKind::Modules, name)?.is_some())
    }

    /// The same without asking a host.
    pub fn may_have_function(&self, name: &str) -> bool {
        is_built_in(name) || self.may_be_custom(PythonKind::Modules, name)
    }

    pub fn unknown_function(&self, name: &str) -> CallError {
        let known = wrapper::all_signatures().into_keys().chain(self.python().claims(PythonKind::Modules));
        let hint = suggest::hint(name, known);
        CallError::new(ErrorKind::UnknownFunction, format_args!("'{name}' is not available in brine{hint}"))
    }

    pub fn call_function(&self, name: &str, function: &Function, args: Args) -> Result<Returned> {
        if self.serves_host() && !function.traits.for_hosts {
            fail!(
                "{name}: a host may not ask for this, as it acts on the whole fleet or reads what is not the host's own"
            );
        }
        if self.on_trial && !function.traits.pure {
            fail!("{name} must wait for its state's turn");
        }
        let called = function.signature.check(&args).and_then(|warnings| {
            warnings.iter().for_each(|warning| output::log(Level::Warning, self.id(), &format!("{name}: {warning}")));
            (function.call)(&self.deeper()?, args)
        });
        called.map_err(|error| if error.kind == ErrorKind::Disconnected { error } else { error.within(name) })
    }
}

fn is_built_in(name: &str) -> bool {
    wrapper::function(name).is_some() || registry::function(name).is_some()
}
