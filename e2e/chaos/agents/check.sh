# The checked project's accept_check. Its last line is the checker's evidence of what it passed.
set -e
# Long enough for a fault to meet it.
sleep 1
[ -z "$(git ls-files '*.broken')" ]
echo "passed $(git rev-parse 'HEAD^{tree}')"
