#!/bin/sh
# A scripted stand-in for a model, as a command provider.
#
# It adds "STEP/ROLE FORM PROVIDER" to $WORK/calls and keeps its prompt as $WORK/prompts/STEP.ROLE.
# It prints the first of $WORK/replies/STEP.ROLE.FORM, STEP.ROLE and STEP, or runs that name with
# .sh added and the prompt as $1. With none of them it gives the emptiest reply.
mkdir -p "$WORK/prompts"
prompt="$WORK/prompts/.$$"
cat >"$prompt"
cp "$prompt" "$WORK/prompts/$PRR_STEP.$PRR_ROLE"
echo "$PRR_STEP/$PRR_ROLE $PRR_REPLY $1" >>"$WORK/calls"
for name in "$PRR_STEP.$PRR_ROLE.$PRR_REPLY" "$PRR_STEP.$PRR_ROLE" "$PRR_STEP"; do
	[ -f "$WORK/replies/$name.sh" ] && exec sh "$WORK/replies/$name.sh" "$prompt"
	[ -f "$WORK/replies/$name" ] && exec cat "$WORK/replies/$name"
done
case $PRR_REPLY in
findings) echo '{"findings": []}' ;;
challenge | defend | close | recheck | same) echo '{"responses": []}' ;;
reproduce) echo '{"tests": []}' ;;
judge) echo '{"summary": "Scripted summary."}' ;;
fields) echo '{"text": "Scripted reply."}' ;;
*) echo 'Scripted reply.' ;;
esac
