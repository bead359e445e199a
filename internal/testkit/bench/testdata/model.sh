# A scripted stand-in for a model. It takes $DELAY seconds, if that is set.
[ -z "$DELAY" ] || sleep "$DELAY"
exec awk -f "$TESTDATA/model.awk"
