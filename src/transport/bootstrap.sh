# shellcheck shell=sh
# Finds the shim on a host, or asks for it, and runs it. `bootstrap.rs` is the other side.
#
# This is sent as one quoted line, which any login shell must pass on unchanged. So each statement ends in a
# semicolon, a comment has its own line, and the code holds no single quote, backslash or exclamation mark.
#
# Arguments: MODE (keep, wipe or probe), TOKEN, PTY (1 or empty), THIN_DIR, then for each shim
# PLATFORM, HASH, CKSUM, SIZE, GZIP_SIZE and XZ_SIZE. That is 0 where gzip is the better choice.
mode=$1; token=$2; pty=$3; thin=$4; shift 4;
say() { echo "brine-boot: $*"; };
has() { command -v "$1" >/dev/null; };
# The empty line ends whatever an rc file printed.
echo; say started;
[ -z "$pty" ] || stty raw -echo -iexten 2>/dev/null;
# Each process is a good part of a short run, so /proc answers where it can.
field=; mask=;
[ -r /proc/self/status ] && until [ "$field" = Uid: ]; do read -r field _ uid _ || break; done </proc/self/status;
[ "$field" = Uid: ] || uid=$(id -u);

# Picks the shim for the platform $1 from the other arguments.
choose() {
  platform=$1; shift;
  until [ $# = 0 ] || [ "$1" = "$platform" ]; do shift 6; done;
  name=shim-$2; sum=$3; size=$4; packed=$5; smallest=$6; [ $# -gt 0 ];
};
# Whether a folder and all above it belong to us or to the owner of /, and nobody else can replace their entries.
guarded() {
  p=$1; set --;
  while [ -n "$p" ]; do set -- "$@" "$p"; p=${p%/*}; done;
  # shellcheck disable=SC2012
  LC_ALL=C ls -ldn / "$@" | {
    read -r _ _ root _ || exit;
    while read -r bits _ owner _; do
      case $owner in 0 | "$root" | "$uid") ;; *) exit 1;; esac;
      case $bits in d????????[tT]* | d????-??-*) ;; *) exit 1;; esac;
    done;
  };
};
ours() { [ -O "$1" ] && guarded "$1"; };
intact() {
  if has cksum; then [ "$(cksum <"$1")" = "$sum $size" ]; else [ "$(wc -c <"$1")" -eq "$size" ]; fi;
};
cached() { [ -x "$dir/$name" ] && [ -O "$dir/$name" ] && ours "$dir" && intact "$dir/$name"; };
private() { mask=${mask:-$(umask)}; umask 077; };
run() {
  [ -z "$mask" ] || umask "$mask";
  [ "$mode" = wipe ] || exec "$dir/$name" ${pty:+"$token"};
  "$dir/$name" ${pty:+"$token"}; exit;
};
# Removes what this attempt made, and with wipe the cache of earlier runs too.
tidy() {
  rm -f "$new";
  if [ "$mode" = wipe ]; then
    for d in "$dir" "$cache"; do
      if [ -d "$d" ] && ours "$d"; then
        [ -e "$d/made-parent" ] && made=1;
        rm -rf "$d" 2>/dev/null || [ -z "$(ls -d "$d" 2>/dev/null)" ] || say kept "$d" >&2;
      fi;
    done;
  fi;
  rmdir "$dir" ${made:+"$base"} 2>/dev/null;
};
# Passes $2 bytes in the format $1 through a command. It reads them all even when the disk is full, so that the next
# folder can be tried.
take() {
  say need "$1" "$platform"; count=$2; shift 2;
  head -c "$count" | ( "$@" >"$new"; code=$?; cat >/dev/null; exit $code; );
};
# xz and gzip check what they unpack. The xz of busybox, which lacks filters, also lacks -T.
receive() {
  if [ "$smallest" -gt 0 ] && xz -T0 --version >/dev/null 2>&1; then take xz "$smallest" xz -T0 -dc;
  elif has gzip; then take gzip "$packed" gzip -dc;
  else take plain "$size" cat && intact "$new";
  fi && mv -f "$new" "$dir/$name";
};
# Runs the shim from a folder of our own below $1, or returns with the reason in $why.
try() {
  made=; why=missing;
  [ -d "$1" ] || { [ -n "$2" ] && [ "${mode#probe}" ] && private && mkdir -p -- "$1" 2>/dev/null && made=1; } || return;
  why=unwritable; base=$(CDPATH="" cd -P -- "$1" 2>/dev/null && pwd) || return;
  cache=${base%/}/brine-$uid; dir=$cache;
  # A run that wipes has a folder to itself, so that it takes nothing from under another.
  [ "$mode" = wipe ] && dir=$cache-$token;
  why=shared; [ "$1" = "$thin" ] && [ -k "$base" ] && return;
  if cached; then
    [ "$mode" = probe ] && say cached && exit;
    run;
  fi;
  [ "$mode" = probe ] && return;
  guarded "$base" || { [ -z "$made" ] || rmdir "$base"; return; };
  is_old=; [ -d "$dir" ] && is_old=1;
  why=unwritable; private; [ -n "$is_old" ] || mkdir -p "$dir" 2>/dev/null || return;
  why=shared; ours "$dir" || return;
  new=$dir/new-$token; trap tidy EXIT; trap "exit 1" HUP PIPE TERM;
  why=unwritable;
  if { echo "exit 0" >"$new" && chmod 700 "$new"; } 2>/dev/null && why=noexec && "$new" 2>/dev/null; then
    why="cut";
    if receive; then
      [ -z "$made" ] || echo >"$dir/made-parent";
      [ -z "$is_old" ] || find "$dir" "(" -name "shim-*" -o -name "new-*" ")" -mtime +30 -exec rm -f {} + 2>/dev/null;
      run;
    fi;
  fi;
  tidy; trap - EXIT;
};
use() { try "$@"; say skip "$why" "$1"; };

# The usual run: the shim is in the first folder that would be tried.
case $mode:$thin:$HOME in keep::/*)
  dir=$HOME/.cache/brine-$uid; arch=/proc/sys/kernel/arch;
  [ -r $arch ] && read -r arch <$arch && choose "Linux $arch" "$@" && cached && run;;
esac;
choose "$(uname -sm)" "$@" || { say platform "$platform"; exit 1; };
case $thin in "~"/*) thin=$HOME${thin#?};; esac;
# A thin_dir that has yet to be made is a first visit, whatever other folders hold.
[ "$mode" = probe ] && [ -n "$thin" ] && { [ -d "$thin" ] || exit; };
[ -z "$thin" ] || { try "$thin" make; say thin_dir "$why" "$thin"; };
[ -d "$HOME" ] && use "$HOME/.cache" make;
use /var/tmp; use /tmp; use /dev/shm;
say nowhere; exit 1;
