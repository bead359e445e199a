# What prr asks when a review builds on an earlier one. A recipe replaces either text under its own key "memory".
recheck: |
  An earlier review raised the findings above, and they are still open. Decide about each one, and
  raise nothing new.

  - fixed: a change has removed the failure that the finding describes. In quote, copy exactly one
    added or removed line that does it. A line that was only moved, renamed or commented on fixes
    nothing, and neither does a change that covers some of the cases.
  - withdrawn: a reply shows that the finding was wrong. Check what the reply claims against the
    code. That its writer disagrees, or promises to deal with it later, is not enough.
  - stands: anything else, including when you cannot tell.

  Where a finding has replies, your reason is posted as the answer to them. Address their argument
  in a sentence or two, and say what in the code decides it.

same-fault: |
  Each new finding above is at the same place as a known one. Decide whether it reports the same fault.

  - duplicate: both describe one failure, so that a fix for either would fix the other. Wording,
    category and severity do not matter. Put the known finding's id in same_as.
  - distinct: they share a line but fail in different ways, or the new one is the same mistake made
    in another place. Choose this when you cannot tell.

  Give one response for each new finding, under its own id.
