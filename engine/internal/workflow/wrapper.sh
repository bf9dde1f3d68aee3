# Stands in for the wrapper that setup-terraform and setup-opentofu install. Like
# theirs, it makes step outputs of what the tool said, counts exit code 2 as
# success, and passes no signal on.
said=$RUNNER_TEMP/said-$$
{
	"$@" 2>&1 >&3 | tee "$said.stderr" >&2
	exit "${PIPESTATUS[0]}"
} 3>&1 | tee "$said.stdout"
code=${PIPESTATUS[0]}
for stream in stdout stderr; do
	printf '%s<<end-%s\n%s\nend-%s\n' "$stream" $$ "$(<"$said.$stream")" $$
done >>"$GITHUB_OUTPUT"
echo "exitcode=$code" >>"$GITHUB_OUTPUT"
((code == 0 || code == 2))
