# Scripted replies. A reviewer raises one finding in each part, on an added line of its own choice,
# and the others agree with every finding. Each call adds "STAGE BYTES" to the file $CALLS.
BEGIN {
	form = ENVIRON["PRR_REPLY"]
	wanted = ENVIRON["PRR_ROLE"] == "builder" ? 1 : 5
	stance = form == "judge" ? "uphold" : "accept"
}
{ bytes += length($0) + 1 }
/^=== / { file = $2 }
added < wanted && /^[0-9]+ \+[^"\\]*[a-z][^"\\]*$/ && ++added == wanted {
	quote = substr($0, length($1) + 3)
	gsub(/\t/, " ", quote)
	finding = sprintf("{\"title\": \"Scripted finding in %s at line %d\", \"severity\": \"high\", \"detail\": \"Scripted detail.\", " \
		"\"fix\": \"Scripted fix.\", \"file\": \"%s\", \"line\": %d, \"quote\": \"%s\"}", file, $1, file, $1, quote)
}
/^<<<DATA .* your summaries so far>>>$/ { summing = 1 }
/^<<<DATA / { asked = $3 == "findings" || $3 == "findings>>>" }
asked && /^F[0-9]+ / {
	responses = responses comma sprintf("{\"id\": \"%s\", \"stance\": \"%s\", \"reason\": \"Scripted reason.\"}", $1, stance)
	comma = ", "
}
END {
	# The judge's summing-up is a stage of its own, since it has to wait for the rulings.
	print ENVIRON["PRR_STEP"] (summing ? "-summary" : ""), bytes >>ENVIRON["CALLS"]
	if (form == "findings")
		print "{\"summary\": \"Scripted summary.\", \"findings\": [" finding "]}"
	else
		print "{\"summary\": \"Scripted summary.\", \"responses\": [" responses "]}"
}
