"""The exceptions that modules raise and catch."""

from typing import Any


class SaltException(Exception):
    def __init__(self, message: Any = "") -> None:
        super().__init__(str(message))
        self.message = self.strerror = str(message)


class CommandExecutionError(SaltException):
    def __init__(self, message: Any = "", info: Any = None) -> None:
        super().__init__(f"{message}\n\n{info}" if info else message)
        self.error = self.strerror_without_changes = str(message)
        self.info = info


class SaltRenderError(SaltException):
    def __init__(self, message: Any, line_num: Any = None, buf: str = "", marker: str = "", trace: Any = None) -> None:
        super().__init__(message if line_num is None else f"{message}; line {line_num}")
        self.error, self.line_num, self.buffer = message, line_num, buf


class SaltInvocationError(SaltException, TypeError):
    pass


class ArgumentValueError(CommandExecutionError):
    pass


class CheckError(CommandExecutionError):
    pass


class InvalidConfigError(CommandExecutionError):
    pass


class InvalidEntityError(CommandExecutionError):
    pass


class AuthenticationError(SaltException):
    pass


class AuthorizationError(SaltException):
    pass


class CommandNotFoundError(SaltException):
    pass


class FileLockError(SaltException):
    pass


class LoaderError(SaltException):
    pass


class MinionError(SaltException):
    pass


class NotImplemented(SaltException):
    pass


class PkgParseError(SaltException):
    pass


class SaltCacheError(SaltException):
    pass


class SaltClientError(SaltException):
    pass


class SaltConfigurationError(SaltException):
    pass


class SaltRunnerError(SaltException):
    pass


class TemplateError(SaltException):
    pass


class TimedProcTimeoutError(SaltException):
    pass


class TimeoutError(SaltException):
    pass
