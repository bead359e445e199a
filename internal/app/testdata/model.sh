# A scripted stand-in for a model. It logs each call, and keeps each step's last prompt, in the folder $1.
cat >"$1/prompt-$PRR_STEP"
echo "$PRR_STEP/$PRR_ROLE" >>"$1/calls"
case $PRR_REPLY in
findings) echo '{"findings": [{"title": "No failover", "severity": "high", "file": "PLAN.md", "quote": "one node"}]}' ;;
judge) echo '{"summary": "Scripted summary."}' ;;
*) echo 'Scripted answer.' ;;
esac
