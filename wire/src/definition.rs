//! Modules and functions, with what is declared of them beside their code.

use crate::{Args, Result, Returned, Signature};

/// A Salt module: the functions or states that share a prefix.
pub struct Module<T: 'static> {
    pub name: &'static str,
    pub items: &'static [T],
    pub traits: ModuleTraits,
}

impl<T> Module<T> {
    pub const fn new(name: &'static str, items: &'static [T]) -> Self {
        Self { name, items, traits: ModuleTraits::USUAL }
    }
}

/// What holds for all that one `module!` lists.
#[derive(Clone, Copy)]
pub struct ModuleTraits {
    pub contends: Contends,
    /// Its functions go by grains, so they wait until the site's `_grains` have had their say.
    pub needs_grains: bool,
    /// A change by its states may bring a library, so the site's Python modules load again.
    pub installs_software: bool,
    /// Its states have nothing to do with the functions of the same module, which a site may therefore override.
    pub stands_alone: bool,
    /// An undo can reverse what its states do: they change only files, or offer a reversal for the rest.
    pub undoable: bool,
    /// Its states leave the host as it is, whatever they report.
    pub changes_nothing: bool,
    /// What its states report is no drift of the host: they check or wait, or set what lasts only for the run.
    pub never_drifts: bool,
    /// A reaction of its states that fails stays owed.
    pub retries_reactions: bool,
    /// Its states reboot the host, which settles whatever they owed before.
    pub reboots: bool,
    /// Planning its states leaves a memo for later ones, so they are planned again after a reboot.
    pub leaves_memo: bool,
}

impl ModuleTraits {
    pub const USUAL: Self = Self {
        contends: Contends::Files,
        needs_grains: false,
        installs_software: false,
        stands_alone: false,
        undoable: false,
        changes_nothing: false,
        never_drifts: false,
        retries_reactions: false,
        reboots: false,
        leaves_memo: false,
    };
}

/// What a module's states read and then change. Parallel states take turns at it, so that no change is lost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contends {
    /// Any file or table of the host, since two modules may edit the same one.
    Files,
    /// As `Files`, but only while they write. What they write does not depend on what was there.
    FilesToReplace,
    Packages,
    /// They wait, download or run programs, and so may overlap.
    Nothing,
}

/// An execution function that runs with a context `C`. The `#[function]` attribute builds it.
pub struct Function<C> {
    pub signature: Signature,
    pub traits: Traits,
    pub call: fn(&C, Args) -> Result<Returned>,
}

/// What is true of one function. Each field is an option of `#[function(..)]`, and is off unless it is named there.
#[derive(Clone, Copy)]
pub struct Traits {
    /// It has no effect and needs no host, so it may run on the controller, at any time.
    pub pure: bool,
    /// It looks at the host and changes nothing. Such a function takes a `Probe`, and never a `Host`.
    pub reads_only: bool,
    /// It is a quick read, whose arguments only name things. So the controller may keep them on disk, and make the call
    /// before a template does.
    pub read_ahead: bool,
    /// It renders text that may call any function. Even if it is `pure`, those calls need not be.
    pub renders: bool,
    /// A function of the controller's that a host, or a file's template, may call. It must give a host nothing but
    /// the file roots and what is that host's own.
    pub for_hosts: bool,
    /// Its value is the results of states, or why they did not compile. It takes `test=True`.
    pub runs_states: bool,
    /// It reverses a run, and is itself kept in no journal.
    pub undoes: bool,
    /// It is a dry run whatever its arguments say.
    pub always_dry: bool,
    /// Though not `pure`, it only reads the project and asks hosts, so a record of them can answer for it.
    pub offline: bool,
    /// It answers even where its host is down.
    pub needs_no_host: bool,
    /// Its value is the difference between two trees.
    pub compares: bool,
    /// It compiles pillar again, which outdates the answers that the host was given before.
    pub renews_pillar: bool,
    /// It sends files to the controller, which accepts them if the operator runs it by name.
    pub pushes_files: bool,
    /// A function of the controller's that changes the host without states, so that no undo reverses it.
    pub uploads: bool,
    /// It shows people what a tree makes of its pillar, so secrets are masked as in the results of states.
    pub explains: bool,
    /// A runner that reads the history, and is itself left out of it.
    pub reads_history: bool,
    /// It only tells what a host is, so the mine runs it without an entry in `mine_functions`. salt-ssh runs any
    /// function for the mine, and trees count on that for these.
    pub always_in_mine: bool,
    /// It runs a command line, with a shell or without as its `python_shell` says.
    pub optional_shell: bool,
    /// Its value does not show that its command failed, so a template that uses it gets a warning.
    pub hides_status: bool,
    /// It returns the value of a `key`, or else its `default`.
    pub looks_up: Option<Lookup>,
    /// In a template it merges its second argument into its first, unless it has an `in_place` that is off.
    pub merges_in_place: bool,
    /// It reboots the host. Its `wait` and `timeout` are for the controller, which alone sees the host come back.
    pub reboots: bool,
}

impl Traits {
    pub const NONE: Self = Self {
        pure: false,
        reads_only: false,
        read_ahead: false,
        renders: false,
        for_hosts: false,
        runs_states: false,
        undoes: false,
        always_dry: false,
        offline: false,
        needs_no_host: false,
        compares: false,
        renews_pillar: false,
        pushes_files: false,
        uploads: false,
        explains: false,
        reads_history: false,
        always_in_mine: false,
        optional_shell: false,
        hides_status: false,
        looks_up: None,
        merges_in_place: false,
        reboots: false,
    };

    /// Whether a call is sure to change nothing.
    pub fn only_reads(&self) -> bool {
        self.reads_only || (self.pure && !self.renders)
    }
}

/// Where a lookup finds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    Grains,
    Pillar,
    /// Opts, then grains, then pillar.
    Config,
}
