# The git and provider calls of `prr review --staged --rounds 1`, side by side where prr's are, and nothing else.
set -e
ask() { PRR_STEP=$1 PRR_ROLE=$2 PRR_REPLY=$3 sh "$TESTDATA/model.sh" <"$HOME/prompt" >"$HOME/$2"; }

git rev-parse --path-format=absolute --show-toplevel --git-common-dir --git-dir
head=$(
	git cat-file --batch-check='%(objectname)' <<-END
		HEAD^{commit}
	END
)
git diff-index --cached --patch --unified=20 --full-index --find-renames "$head" -- >"$HOME/prompt"
git ls-files -z --stage -v
git ls-files -z --stage -v &
git status --porcelain -z --no-renames --untracked-files=all --ignore-submodules=untracked
wait
ask opening builder findings &
ask opening architect findings
wait
ask ruling judge judge
