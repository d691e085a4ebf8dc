//! The two methods that send a password: `password` and `keyboard-interactive`.

use russh::client::{AuthResult, KeyboardInteractiveAuthResponse as Reply, Prompt};

use super::Login;
use crate::secret::Secret;
use crate::transport::error::{Result, printable};
use crate::transport::ssh::terminal::asks_for_password;

const MAX_ROUNDS: usize = 16;

impl Login<'_> {
    pub(super) async fn try_password(&mut self) -> Result<()> {
        let Some(password) = self.hop.password().await else { return Ok(()) };
        let result = self.session.handle.authenticate_password(&self.settings.user, password.expose()).await?;
        self.used_password = true;
        self.note(result, Some("the password".into()));
        Ok(())
    }

    pub(super) async fn try_interactive(&mut self) -> Result<()> {
        let mut reply = self.session.handle.authenticate_keyboard_interactive_start(&self.settings.user, None).await?;
        let mut password_sent = false;
        for _ in 0..MAX_ROUNDS {
            let result = match reply {
                Reply::Success => AuthResult::Success,
                Reply::Failure { remaining_methods, partial_success } => {
                    AuthResult::Failure { remaining_methods, partial_success }
                }
                Reply::InfoRequest { instructions, prompts, .. } => {
                    let mut answers = Vec::new();
                    for prompt in prompts {
                        let Some(answer) = self.answer(&instructions, &prompt, &mut password_sent).await else {
                            return Ok(());
                        };
                        answers.push(answer.expose().to_owned());
                    }
                    reply = self.session.handle.authenticate_keyboard_interactive_respond(answers).await?;
                    continue;
                }
            };
            self.note(result, Some("the keyboard-interactive answers".into()));
            break;
        }
        Ok(())
    }

    /// The password answers one prompt at most, so it can never become the "new password" of an expired account.
    async fn answer(&mut self, instructions: &str, prompt: &Prompt, password_sent: &mut bool) -> Option<Secret> {
        let question = printable(format!("{instructions}\n{}", prompt.prompt).as_bytes());
        let is_password = !prompt.echo && asks_for_password(&prompt.prompt);
        let answer = if is_password && !*password_sent {
            *password_sent = true;
            self.used_password = true;
            self.hop.password().await
        } else {
            self.hop.ask(&question).await
        };
        if answer.is_none() {
            self.obstacles.push(self.hop.unanswered(&question));
        }
        answer
    }
}
