//! The one dispatcher, for the command line, templates, the mine and the hosts' own calls.

use brine_data::suggest;
use brine_shim::python::Custom;
use brine_wire::{Args, CallError, ErrorKind, Level, PythonKind, Request, Result, Returned, Upload, fail};

use super::backend::{Backend, ThisMachine};
use super::{Scope, host_access, registry};
use crate::{Function, output};

impl Scope {
    /// Tries `_wrapper`, the controller's functions, and then the host. What `_modules` may define goes to the host.
    pub fn call(&self, name: &str, args: Args) -> Result<Returned> {
        if self.read_ahead.is_some() && (!registry::traits(name).only_reads() || self.may_be_python(name)) {
            return self.for_change().call(name, args);
        }
        if self.may_be_wrapped(name) {
            let scope = self.deeper()?;
            let wrapped =
                scope.try_plugin(&scope, PythonKind::Wrapper, name, &args).map_err(|error| error.within(name));
            if let Custom::Found(returned) = wrapped? {
                return Ok(brine_shim::dispatch::with_status(returned));
            }
        }
        if let Some(function) = registry::function(name)
            && !self.may_be_custom(PythonKind::Modules, name)
        {
            return self.call_function(name, function, args);
        }
        self.refuse_if_prefetching(name)?;
        if registry::traits(name).reboots {
            return self.call_rebooting(name, args);
        }
        self.executor().call(self, name, args)
    }

    pub fn call_from_template(&self, name: &str, mut args: Args) -> Result<Returned> {
        let traits = registry::traits(name);
        // A function of the shim's that touches no host runs here, which saves a round trip.
        if traits.pure && registry::function(name).is_none() && !self.may_be_python(name) {
            return ThisMachine.call(self, name, args);
        }
        // As in salt-ssh, only a host's state files get a shell without asking for one. In salt-call none does.
        if traits.optional_shell && (self.serves_host() || self.runs_here() || self.config().minion.is_some()) {
            args.keywords.entry("python_shell".into()).or_insert(false.into());
        }
        self.note_call(name, &args)?;
        let returned = self.call(name, args);
        if !traits.pure {
            self.note_shortfall(&returned);
        }
        let returned = returned?;
        if traits.hides_status && returned.retcode != 0 {
            let advice = "the template uses its output all the same; ignore_retcode=True says that this is meant";
            let warning = format!("{name} ended with status {}, and {advice}", returned.retcode);
            output::log(Level::Warning, self.id(), &warning);
        }
        Ok(returned)
    }

    /// Every call of a function or a runner of the controller's passes here.
    pub fn call_function(&self, name: &str, function: &Function, args: Args) -> Result<Returned> {
        host_access::check_call(self, name, function)?;
        if !function.traits.pure {
            self.refuse_if_prefetching(name)?;
        }
        match self.check_and_call(name, function, args) {
            // A lost connection is the host's fault, and not the function's.
            Err(error) if error.kind != ErrorKind::Disconnected => Err(error.within(name)),
            other => other,
        }
    }

    fn check_and_call(&self, name: &str, function: &Function, args: Args) -> Result<Returned> {
        for warning in function.signature.check(&args)? {
            output::log(Level::Warning, self.id(), &format!("{name}: {warning}"));
        }
        (function.call)(&self.deeper()?, args)
    }

    /// The template is then rendered again, when its state runs.
    pub(super) fn refuse_if_prefetching(&self, what: &str) -> Result<()> {
        if self.limits.is_prefetching {
            fail!("{what} must wait for its state's turn");
        }
        Ok(())
    }

    pub(super) fn may_read_ahead(&self, name: &str) -> bool {
        registry::traits(name).read_ahead && !self.may_be_python(name)
    }

    pub(super) fn request_to_call(&self, function: &str, args: Args) -> Request {
        let oversight = self.oversight(function);
        Request::Call { function: function.into(), args, saltenv: self.saltenv.clone(), oversight }
    }

    /// Its content must be what [`Self::let_read`] has offered.
    pub fn upload(&self, upload: Upload) -> Result<Returned> {
        self.executor().upload(self, upload)
    }

    /// Connects now, so that a host that is down is reported as that, whatever the function needs.
    pub fn connect(&self) -> Result<()> {
        self.backend.connect(self)
    }

    /// For a function that runs states. The host then collects its grains while pillar and the first files are rendered.
    pub fn expect_grains(&self) -> Result<()> {
        self.backend.expect_grains(self)
    }

    pub fn has_function(&self, name: &str) -> Result<bool> {
        Ok(registry::signature(name).is_some() || self.custom(self.kind_of(name), name)?.is_some())
    }

    /// The kind of Python module that a call of this function tries first.
    pub fn kind_of(&self, name: &str) -> PythonKind {
        if self.may_be_wrapped(name) { PythonKind::Wrapper } else { PythonKind::Modules }
    }

    pub(super) fn may_be_python(&self, name: &str) -> bool {
        self.may_be_custom(self.kind_of(name), name)
    }

    /// The same without asking a host.
    pub fn may_have_function(&self, name: &str) -> bool {
        registry::signature(name).is_some() || self.may_be_python(name)
    }

    pub fn unknown_function(&self, name: &str) -> CallError {
        let known = registry::all_signatures().into_keys().chain(self.python().claims(PythonKind::Modules));
        let hint = suggest::hint(name, known);
        CallError::new(ErrorKind::UnknownFunction, format_args!("'{name}' is not available in brine{hint}"))
    }
}
