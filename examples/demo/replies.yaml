# Scripted replies to PLAN.md for the redteam recipe with --rounds 3. They are model-written
# for this demo, and are not a recording of any provider.
#
#   prr run redteam PLAN.md --rounds 3 --replies replies.yaml

opening/attacker:
  summary: >-
    Any merchant account is enough to forge events to every other merchant and to read from
    the internal network. Both follow from the plan as written; neither needs a bug.
  findings:
    - title: Every merchant holds the key that signs everyone's events # F1
      severity: critical
      category: security
      effort: low
      file: PLAN.md
      line: 38
      quote: The key is one platform secret, shown to merchants on their settings page.
      detail: >-
        I open an account, copy the secret, and sign a paid order of my own making. I post it
        to another merchant's endpoint, the signature checks out, and they ship the goods.
      fix: Generate a secret for each endpoint, and let its owner rotate it.
    - title: A webhook URL can read from the internal network # F2
      severity: high
      category: security
      effort: medium
      file: PLAN.md
      line: 15 # wrong on purpose: prr finds the quotation on line 12
      quote: The URL must start with `https://`; any host is accepted.
      detail: >-
        I register a URL that leads to an internal service. A worker inside the main VPC calls
        it, and the dashboard shows me the first 2 KB of the answer.
      fix: Send through an egress proxy that refuses private addresses, and follow no redirects.
    - title: One slow endpoint can hold all 50 workers # F3
      severity: high
      category: architecture
      effort: medium
      file: PLAN.md
      line: 24
      quote: One pool of 50 workers, in the main VPC, serves all merchants from that list.
      detail: >-
        I register five endpoints that never answer, and place ten orders. That is 50 requests
        of 30 seconds each, during which no other merchant gets an event.
      fix: Cap the requests in flight for each merchant, and cut the timeout to five seconds.
    - title: A captured request can be replayed for ever # F4
      severity: medium
      category: security
      effort: low
      file: PLAN.md
      line: 37
      quote: Each request carries `X-Signature`, an HMAC-SHA256 of the body.
      detail: >-
        The signature covers no time. A request taken from a merchant's logs is still valid
        next year, and can trigger a second shipment.
      fix: Sign a timestamp with the body, and have merchants refuse old ones.

opening/skeptic:
  summary: >-
    The plan promises delivery at least once, but can lose an event before it is ever queued.
    Its likeliest outage, a stalled pool, is one that its only alert is defined not to see.
  findings:
    - title: Events are lost between the commit and the push # F5
      severity: high
      category: data
      effort: medium
      file: PLAN.md
      line: 17
      quote: The order service commits the order, then pushes an event to a Redis list.
      detail: >-
        A Redis failover of 20 seconds at peak leaves 4,000 order events unqueued, with only
        warnings in a log. A crash between the two writes leaves not even that.
      fix: Write the event to an outbox table in the order's transaction, and relay it from there.
    - title: A large merchant's outage stalls delivery for everyone # F6
      severity: high
      category: architecture
      effort: medium
      file: PLAN.md
      line: 27
      quote: Each request has a 30-second timeout and follows up to three redirects.
      detail: >-
        Two events a second to an endpoint that hangs need 60 workers, and there are 50.
        Timeouts are left out of the error rate, so nobody is paged.
      fix: Pause an endpoint after repeated timeouts, and page on the age of the oldest event.
    - title: A worker that crashes loses the event it was sending # F7
      severity: high
      category: data
      effort: low
      file: PLAN.md
      line: 25
      quote: A worker moves an event to an in-flight list, and removes it when it is done.
      detail: If the worker dies in mid-request, the event stays in the in-flight list for good.
      fix: Requeue events whose worker has gone.
    - title: The retry backlog shares memory with sessions # F8
      severity: medium
      category: operations
      effort: low
      file: PLAN.md
      line: 33
      quote: Events that are waiting for a retry stay in the Redis cluster that holds sessions.
      detail: >-
        Full orders pile up for 24 hours while endpoints are down. If Redis fills, it either
        evicts sessions or refuses new ones, and buyers cannot stay logged in.
      fix: Give the queue a Redis of its own, with a memory alert.

exam/attacker:
  - responses:
      - {id: F5, stance: accept, reason: "The plan says outright that a failed push is only logged."}
      - {id: F6, stance: duplicate, same_as: F3, reason: "The same shared pool, drained by accident."}
      - id: F7
        stance: challenge
        reason: The next line covers it. "A sweeper requeues anything that has been in flight for five minutes."
      - id: F8
        stance: challenge
        reason: >-
          With 1% of peak traffic failing all day, at 5 KB an order, the backlog is under 1 GB.
          Nothing in the plan says that the cluster is that close to full.
  - responses:
      - id: F2
        stance: defend
        reason: >-
          Only the registered URL must be https. Workers follow "up to three redirects", so my
          server sends them on to a plain http address inside the VPC.
      - id: F4
        stance: defend
        reason: Ignoring a repeated id is only advice, and no merchant will remember every id for ever.

exam/skeptic:
  - responses:
      - {id: F1, stance: accept, reason: "With an HMAC, whoever can verify can also sign."}
      - id: F2
        stance: challenge
        reason: >-
          The URL "must start with https://", so an internal service that speaks plain http, or
          has a private certificate, fails the handshake.
      - {id: F3, stance: duplicate, same_as: F6, reason: "One fault, whether the endpoint hangs by design or not."}
      - id: F4
        stance: challenge
        reason: Merchants "ignore an id that they have already seen", and the id is in the signed body.
  - responses:
      - {id: F7, stance: concede, reason: "I missed the sweeper. The event is late, but not lost."}
      - id: F8
        stance: defend
        reason: When a hosting company fails, far more than 1% of endpoints go with it, and the backlog has no cap.

ruling/judge:
  summary: >-
    Do not build this as written. Any merchant can forge events to any other, or use a worker
    to read internal services. Even with no attacker, the plan keeps neither of its promises:
    events can be lost before they are queued, and one hung endpoint delays everyone's. The
    overall design can stay, since each fault has a well-known fix.
  responses:
    - {id: F1, stance: uphold, reason: "It takes only an account, and reaches every merchant."}
    - id: F2
      stance: uphold
      severity: critical
      reason: The redirect gets past the https rule, and the dashboard hands back what was read.
    - {id: F3, stance: uphold, reason: "Fifty workers at 30 seconds each finish under two requests a second, against a peak of 200."}
    - id: F4
      stance: dismiss
      reason: >-
        Delivery is at least once, so merchants must already cope with repeats, and a replay
        needs access to the merchant's own logs.
    - {id: F5, stance: uphold, reason: "No retry can deliver an event that was never queued."}
    - id: F8
      stance: undecided
      reason: It turns on the cluster's free memory and eviction policy, and the plan gives neither.
  findings:
    - title: Rolling back leaves merchants with neither webhooks nor polling
      severity: high
      category: operations
      effort: low
      file: PLAN.md
      line: 50
      quote: The same day, limit `GET /orders` to one call an hour, to move merchants over.
      detail: >-
        Turning the flag off stops webhooks but does not lift the limit, so 4,000 merchants
        see new orders up to an hour late. Those who have not yet built an endpoint suffer
        that from the first day.
      fix: Limit polling for each merchant only once its webhooks work, and behind the same flag.
  fields:
    recommendation: >-
      Before the 20-merchant trial, give each endpoint its own secret and send through an
      egress proxy. Before opening it to everyone, add the outbox and a cap for each merchant.
      Take the polling limit out of this rollout.
    missed: >-
      Polling is the only way to recover a lost or late event, and the rollout all but removes
      it on launch day. The rollback does not bring it back.
    risks:
      - A forged event, signed with the shared secret, makes a merchant ship goods that nobody paid for.
      - A redirect turns a worker into a way to read services inside the main VPC.
      - One hung endpoint stalls delivery for all 4,000 merchants, and no alert fires.
    questions:
      - How much free memory has the session cluster, and what does it evict when full?
      - Which services in the main VPC answer without authentication?
