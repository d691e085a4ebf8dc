//! How a setting is declared. One declaration gives its typed field, its flags, its help and its line of the reference.

use brine_data::Value;
use brine_wire::Result;

use super::Written;
use super::typed::Typed;

/// Settings that belong together. Groups with one title stand under one heading.
pub struct Group {
    pub title: &'static str,
    pub settings: &'static [Setting],
}

pub struct Setting {
    /// Its name in the Saltfile and the master config.
    pub key: &'static str,
    /// Its doc comment, with a space before each line.
    pub doc: &'static str,
    pub default: Option<&'static str>,
    pub flags: &'static [Flag],
    /// It bears on rendering and holds no secret, so hosts see it in `opts`.
    pub shown_to_hosts: bool,
}

impl Setting {
    pub const fn new(key: &'static str, doc: &'static str, flags: &'static [Flag]) -> Self {
        Self { key, doc, default: None, flags, shown_to_hosts: false }
    }

    pub fn help(&self) -> String {
        match self.default {
            Some(default) => format!("{} [default: {default}]", self.doc.trim()),
            None => self.doc.trim().into(),
        }
    }
}

pub struct Flag {
    /// `--long`, then its aliases and `-s`.
    pub names: &'static [&'static str],
    pub takes: Takes,
    /// Where the setting's own help does not fit the flag.
    pub help: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Takes {
    /// Nothing, and gives the setting this value, read as a command-line word.
    Nothing(&'static str),
    /// Text. Like the next two, it holds what the help calls the value.
    Text(&'static str),
    /// A word that is typed as a function's argument is.
    Typed(&'static str),
    /// Text, any number of times.
    Many(&'static str),
}

/// A flag that turns its setting on.
pub const fn on(names: &'static [&'static str]) -> Flag {
    Flag { names, takes: Takes::Nothing("true"), help: None }
}

/// A flag that gives its setting a fixed value.
pub const fn sets(names: &'static [&'static str], word: &'static str, help: &'static str) -> Flag {
    Flag { names, takes: Takes::Nothing(word), help: Some(help) }
}

pub const fn text(names: &'static [&'static str], value_name: &'static str) -> Flag {
    Flag { names, takes: Takes::Text(value_name), help: None }
}

pub const fn typed(names: &'static [&'static str], value_name: &'static str) -> Flag {
    Flag { names, takes: Takes::Typed(value_name), help: None }
}

pub const fn many(names: &'static [&'static str], value_name: &'static str) -> Flag {
    Flag { names, takes: Takes::Many(value_name), help: None }
}

/// Declares a struct of settings, with its `GROUP` and a `resolve` that fills it from what was written.
///
/// ```text
/// /// How many hosts run at a time
/// ssh_max_procs: usize = 25 => [text(&["--max-procs"], "N")];
/// ```
///
/// The field's name is the key, unless `as "key"` follows it. The default and the flags may be left out, and
/// `, shown_to_hosts` may come last. The type is any that implements `Typed`.
macro_rules! settings {
    ($(#[$about:meta])* $group:ident, $title:literal {$(
        $(#[doc = $doc:literal])+
        $field:ident $(as $key:literal)?: $kind:ty $(= $default:literal)? $(=> [$($flag:expr),+ $(,)?])? $(, $mark:ident)?;
    )+}) => {
        $(#[$about])*
        #[derive(Clone)]
        pub struct $group {
            $($(#[doc = $doc])+ pub $field: $kind,)+
        }

        impl $group {
            pub const GROUP: $crate::config::schema::Group = $crate::config::schema::Group {
                title: $title,
                settings: &[$($crate::config::schema::Setting {
                    default: settings!(@optional $(concat!($default))?),
                    $($mark: true,)?
                    ..$crate::config::schema::Setting::new(
                        settings!(@key $field $($key)?),
                        concat!($($doc),+),
                        &[$($($flag),+)?],
                    )
                }),+],
            };

            pub fn resolve(written: &$crate::config::Written) -> brine_wire::Result<Self> {
                Ok(Self {$(
                    $field: $crate::config::schema::resolve(
                        written,
                        settings!(@key $field $($key)?),
                        settings!(@optional $(brine_data::Value::from($default))?),
                    )?,
                )+})
            }
        }
    };
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
}
pub(crate) use settings;

/// One field of a struct that `settings!` declares.
pub fn resolve<T: Typed>(written: &Written, key: &str, default: Option<Value>) -> Result<T> {
    let value = written.get(key).cloned().or(default).unwrap_or_default();
    T::read(value, &written.location(key))
}
