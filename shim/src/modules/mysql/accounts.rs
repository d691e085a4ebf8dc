//! An account, and how it logs in.

use brine_data::Dict;
use brine_macros::Params;
use brine_wire::{Consent, Result, fail};

use super::client::{Server, is_denied};
use super::secret::{self, NATIVE};
use super::{column, literal};
use crate::Probe;

pub struct Account {
    pub server: Server,
    pub user: String,
    pub host: String,
    /// Its row of `mysql.user`, if it exists.
    pub row: Option<Dict>,
    version: String,
    /// The server keeps the names of databases and tables in lower case.
    pub folds_names: bool,
}

/// The condition that picks an account's row.
pub fn is_account(user: &str, host: &str) -> String {
    format!("User = {} AND Host = {}", literal(user), literal(&host.to_lowercase()))
}

impl Account {
    pub fn find(probe: &Probe, server: Server, user: String, host: String) -> Result<Self> {
        // The join gives a row even where there is no account. A hash may hold any byte.
        let sql = format!(
            "SELECT VERSION() AS version, @@lower_case_table_names AS folds, HEX(authentication_string) AS hash, u.* \
             FROM (SELECT 1) AS one LEFT JOIN mysql.user AS u ON {}",
            is_account(&user, &host)
        );
        let row = server.rows(probe, &sql)?.pop().unwrap_or_default();
        let (version, folds_names) = (column(&row, "version").into(), column(&row, "folds") == "1");
        Ok(Self { server, user, host, version, folds_names, row: row.get_str("Host").is_some().then_some(row) })
    }

    /// An account that sets its own password logs in with the new one from then on.
    pub fn find_with(probe: &Probe, server: Server, user: String, host: String, login: &Login) -> Result<Self> {
        match (Self::find(probe, server.clone(), user.clone(), host.clone()), login.password()) {
            (Err(error), Some(password)) if is_denied(&error) && server.logs_in_as(probe, &user)? => {
                Self::find(probe, server.with("pass", password), user, host)
            }
            (found, _) => found,
        }
    }

    pub fn is_on_mariadb(&self) -> bool {
        self.version.contains("MariaDB")
    }

    /// From 8.4, MySQL has the old plugin turned off.
    fn has_native_plugin(&self) -> bool {
        self.is_on_mariadb() || ["5.", "8.0."].iter().any(|series| self.version.starts_with(series))
    }

    pub fn quoted(&self) -> String {
        format!("{}@{}", literal(&self.user), literal(&self.host))
    }

    pub fn shown(&self) -> String {
        format!("{}@{}", self.user, self.host)
    }

    fn plugin(&self) -> &str {
        self.row.as_ref().map(|row| column(row, "plugin")).filter(|name| !name.is_empty()).unwrap_or(NATIVE)
    }

    fn hash(&self) -> Vec<u8> {
        let Some(row) = &self.row else { return Vec::new() };
        match column(row, "Password") {
            "" => hex::decode(column(row, "hash")).unwrap_or_default(),
            old_style => old_style.into(),
        }
    }

    fn socket_plugin(&self) -> &'static str {
        if self.is_on_mariadb() { "unix_socket" } else { "auth_socket" }
    }
}

#[derive(Params)]
pub struct Login {
    password: Option<String>,
    password_hash: Option<String>,
    #[default(false)]
    pub allow_passwordless: Consent,
    #[default(false)]
    pub unix_socket: Consent,
    /// brine finds the column itself.
    _password_column: Option<String>,
    auth_plugin: Option<String>,
}

impl Login {
    /// For a question, which need not name any way to log in.
    pub fn asked(password: Option<String>, password_hash: Option<String>, unix_socket: Consent) -> Self {
        let allow_passwordless = Consent(true);
        Self { password, password_hash, allow_passwordless, unix_socket, _password_column: None, auth_plugin: None }
    }

    pub fn password(&self) -> Option<&str> {
        self.password.as_deref().filter(|text| !text.is_empty())
    }

    fn hash(&self) -> Option<&str> {
        self.password_hash.as_deref().filter(|text| !text.is_empty())
    }

    fn plugin(&self) -> Option<&str> {
        self.auth_plugin.as_deref().filter(|text| !text.is_empty())
    }

    pub fn is_passwordless(&self) -> bool {
        self.password().or(self.hash()).is_none()
    }

    pub fn check(&self, host: &str) -> Result<()> {
        if self.is_passwordless() && !self.allow_passwordless.0 && !self.unix_socket.0 {
            fail!("Either password or password_hash must be specified, unless allow_passwordless is True");
        }
        if self.unix_socket.0 && (host != "localhost" || !self.is_passwordless()) {
            fail!("unix_socket is for an account at localhost that has no password");
        }
        Ok(())
    }

    /// `None` where the account's plugin hides whether the password is this one.
    pub fn is_that_of(&self, account: &Account) -> Option<bool> {
        let (plugin, stored) = (account.plugin(), account.hash());
        if self.unix_socket.0 {
            return Some(plugin == account.socket_plugin());
        }
        if self.is_passwordless() {
            return Some(stored.is_empty());
        }
        if stored.is_empty() || self.plugin().is_some_and(|wanted| wanted != plugin) {
            return Some(false);
        }
        match self.password() {
            // With no plugin named, the account is to get one whose password can be checked.
            Some(password) => {
                secret::is_password(plugin, &stored, password).or(self.plugin().is_none().then_some(false))
            }
            None => {
                let hash = self.hash().unwrap_or_default().as_bytes();
                Some(stored == hash || (plugin == NATIVE && stored.eq_ignore_ascii_case(hash)))
            }
        }
    }

    /// Makes the account, or changes it.
    pub fn statement(&self, account: &Account) -> String {
        let usual = match self.hash() {
            Some(hash) if hash.starts_with("$A$") => secret::CACHING_SHA2,
            None if account.plugin() == secret::CACHING_SHA2 || !account.has_native_plugin() => secret::CACHING_SHA2,
            _ => NATIVE,
        };
        let plugin = if self.unix_socket.0 { account.socket_plugin() } else { self.plugin().unwrap_or(usual) };
        let with = format!("WITH {}", literal(plugin));
        let how = match (self.password().map(literal), self.hash()) {
            (Some(password), _) if !account.is_on_mariadb() => format!("{with} BY {password}"),
            (Some(password), _) if plugin == NATIVE => format!("BY {password}"),
            (Some(password), _) => format!("{with} AS PASSWORD({password})"),
            (None, Some(hash)) => format!("{with} AS {}", literal(hash)),
            (None, None) if plugin == NATIVE && account.is_on_mariadb() => "BY ''".into(),
            (None, None) if self.unix_socket.0 || account.is_on_mariadb() => with,
            (None, None) => format!("{with} BY ''"),
        };
        let verb = if account.row.is_some() { "ALTER" } else { "CREATE" };
        format!("{verb} USER {} IDENTIFIED {how}", account.quoted())
    }
}
