#!/bin/sh
# Hands prr's prompt, which is on stdin, to the `llm` command-line tool, with the model that was asked
# for and the JSON Schema of the reply if there is one. A non-zero exit makes the call a failure.
exec llm --no-log ${PRR_MODEL:+--model "$PRR_MODEL"} ${PRR_SCHEMA:+--schema "$PRR_SCHEMA"}
