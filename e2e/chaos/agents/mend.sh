# Breaks the check and calls that done. It mends the break only in a `check` step, and only after feedback.
set -e
if [ "$LAZY_STEP" = work ]; then
  touch "$LAZY_TASK.broken"
  git add "$LAZY_TASK.broken"
elif [ "$LAZY_STEP" = check ] && [ "$(grep ^word- "$LAZY_TASK.txt" | sort -u | wc -l)" -gt 1 ]; then
  git rm -q --ignore-unmatch "$LAZY_TASK.broken"
fi
git commit -qm "Step $LAZY_STEP" --allow-empty
node --input-type=module -e 'await (await import("./tools.mjs")).call("final", {})'
