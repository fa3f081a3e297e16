# Commits each marked word of its prompt, so that the repository shows what reached an agent.
set -e
[ "$LAZY_STEP" != ask ] || exit 0
case $LAZY_TASK in
  crash-*) exit 1 ;;
  *cluster-*[0-9] | stubborn-*[0-9]) exec node driver.mjs ;;
esac
{ echo "turn $LAZY_TURN"; grep -o 'word-[a-z0-9-]*' || true; } >>"$LAZY_TASK.txt"
# Left running, for Lazy to end.
sleep 3600 >/dev/null 2>&1 &
case $LAZY_TASK in *-broken) touch "$LAZY_TASK.broken" && git add "$LAZY_TASK.broken" ;; esac
git add "$LAZY_TASK.txt"
git commit -qm "Turn $LAZY_TURN"
# Some turns last long enough for a save in the middle.
[ $((LAZY_TURN % 4)) != 2 ] || sleep 1.5
echo "committed $(git rev-parse HEAD)"
case $LAZY_TASK in mend-*) exec sh mend.sh ;; esac
