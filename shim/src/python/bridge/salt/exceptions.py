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


class EauthAuthenticationError(SaltException):
    pass


class FileserverConfigError(SaltException):
    pass


class GitRemoteError(SaltException):
    pass


class MissingSmb(SaltException):
    pass


class PublishError(SaltException):
    pass


class SaltDaemonNotRunning(SaltException):
    pass


class SaltDeserializationError(SaltException):
    pass


class SaltMasterError(SaltException):
    pass


class SaltMasterUnresolvableError(SaltException):
    pass


class SaltNoMinionsFound(SaltException):
    pass


class SaltReqTimeoutError(SaltException):
    pass


class SaltSyndicMasterError(SaltException):
    pass


class SaltValidationError(SaltException):
    pass


class SaltWheelError(SaltException):
    pass


class TokenAuthenticationError(SaltException):
    pass


class TokenExpiredError(SaltException):
    pass


class UnsupportedAlgorithm(SaltException):
    pass


class InvalidKeyError(SaltException, ValueError):
    pass


class CodePageError(CommandExecutionError):
    pass


class LoggingRuntimeError(RuntimeError):
    pass


class MasterExit(SystemExit):
    pass


class SaltSystemExit(SystemExit):
    def __init__(self, code: int = 0, msg: Any = None) -> None:
        super().__init__(msg)
        self.code = code


class GitLockError(SaltException):
    def __init__(self, errno: int, message: Any) -> None:
        super().__init__(message)
        self.errno = errno


class SaltClientTimeout(SaltException):
    def __init__(self, message: Any, jid: Any = None) -> None:
        super().__init__(message)
        self.jid = jid


class SaltCloudException(SaltException):
    pass


class SaltCloudSystemExit(SaltCloudException):
    def __init__(self, message: Any, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class SaltCloudConfigError(SaltCloudException):
    pass


class SaltCloudExecutionFailure(SaltCloudException):
    pass


class SaltCloudExecutionTimeout(SaltCloudException):
    pass


class SaltCloudNotFound(SaltCloudException):
    pass


class SaltCloudPasswordError(SaltCloudException):
    pass


class NxosError(SaltException):
    pass


class NxosCliError(NxosError):
    pass


class NxosClientError(NxosError):
    pass


class NxosRequestNotSupported(NxosError):
    pass


class VMwareSaltError(CommandExecutionError):
    pass


class VMwareApiError(VMwareSaltError):
    pass


class VMwareConnectionError(VMwareSaltError):
    pass


class VMwareNotFoundError(VMwareSaltError):
    pass


class VMwareObjectExistsError(VMwareSaltError):
    pass


class VMwareObjectNotFoundError(VMwareSaltError):
    pass


class VMwareObjectRetrievalError(VMwareSaltError):
    pass


class VMwarePowerOnError(VMwareSaltError):
    pass


class VMwareRuntimeError(VMwareSaltError):
    pass


class VMwareSystemError(VMwareSaltError):
    pass


class VMwareVmCreationError(VMwareSaltError):
    pass


class VMwareVmRegisterError(VMwareSaltError):
    pass


class VMwareFileNotFoundError(VMwareApiError):
    pass


class VMwareMultipleObjectsError(VMwareObjectRetrievalError):
    pass
