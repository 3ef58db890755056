# infergate's defaults. A file given with --config needs only the keys that differ.
# Any single value can come from the environment too: cache.entries is INFERGATE_CACHE_ENTRIES.
# Flags beat the environment, which beats the file. Paths start at the working directory.

# Where `serve` listens. Any address but loopback needs auth.token or auth.anonymous.
host: 127.0.0.1
port: 8815

auth:
  # Callers must send the header `authorization: Bearer TOKEN`. `sql --server` sends it.
  token:
  # Lets anyone who can reach the port call. RisingWave cannot send a token.
  anonymous: false

# PEM files, for TLS on that port: the certificate with its chain, and its private key.
tls:
  certificate:
  key:

limits:
  # The largest Flight message or HTTP body, in MiB. Engines cut batches at about 2 MiB, but never a row.
  message_mib: 256
  # How much input may be at work, in MiB (an eighth of the Java heap at most), and in rows. Flow
  # control holds back the rest of Flight's, and HTTP is refused.
  in_flight_mib: 256
  rows: 131072
  # Past these, a call or a connection is refused. Databend opens up to 256 of each per query.
  calls: 1024
  connections: 2048
  # How long a Flight client may leave answers unread or a message unfinished. While others wait
  # for what it holds, it gets 30 at most.
  stall_seconds: 600
  # How long a model may take over one batch before /health/live fails.
  stuck_seconds: 300

# Both count from SIGTERM, at which readiness goes false.
shutdown:
  # How long `serve` still takes new calls, while load balancers take note. 5 suits Kubernetes.
  notice_seconds: 0
  # When calls in flight are cut off. Kubernetes kills after 30 by default.
  grace_seconds: 25

log:
  # How `serve` and `numaflow` write to stderr: text or json.
  format: text

# What `numaflow` serves. docs/numaflow.md explains each key.
numaflow:
  function:
  # unary, stream or batch
  mode: unary
  # Where the socket and the server-info file go.
  dir: /var/run/numaflow
  # Constant arguments by name, such as {text: a dog}.
  args:
  # Reads each message as JSON, even where it could be the image or text itself.
  json: false
  # Adds a message's other JSON fields to each of its rows. Implies json.
  keep_input: false
  # Passes or drops the message itself, as a boolean function decides.
  filter: false
  # The result column whose value becomes a tag.
  tag:
  # Serves /metrics on this port of `host`.
  metrics_port:

# A folder of jars with your own functions, and their dependencies.
functions:

# Where the models run: `cpu`, `cuda` for all GPUs, or `cuda:N` for one. `auto` takes all GPUs if it can
# use any, and else the CPU (docs/gpu.md).
device: auto

# `exact` agrees with transformers. `fast` trades a little accuracy for speed (docs/models.md).
# A model may have a `precision` of its own.
precision: exact

images:
  # The prefixes under which images and videos may be read by location, such as
  # [/data/photos, "https://cdn.example.org/photos", "s3://bucket/photos"]. `sql` may also read any
  # file of this machine.
  allow: []
  # The longest that one attempt to fetch an image may take.
  timeout_seconds: 30
  s3:
    # For a store other than AWS, such as http://minio:9000.
    endpoint:
    region: us-east-1
    access_key:
    secret_key:
    # Without those keys: `environment` reads AWS_ACCESS_KEY_ID and its companions. `ambient` is the
    # AWS SDK's whole chain, which also asks profiles and the instance's metadata service.
    credentials: environment

cache:
  # How many results each model keeps in memory, for images and for texts.
  entries: 100000
  # A folder in which results outlive the process, or `none`. Unset, `sql` uses
  # ~/.cache/infergate and `serve` keeps nothing on disk.
  dir:
  # The most that is kept there, in MiB. An image takes about 4 KiB for each model.
  disk_mib: 2048

# `source` is a Hugging Face name or a local folder. With another source, `revision` is `main`
# unless you give one. `serve` is ready once the models marked `preload` are warm; the others, and
# all of them in `sql`, load on first use.
models:
  detector:
    source: facebook/detr-resnet-50
    revision: 1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b
    preload: true
  matcher:
    source: google/siglip-base-patch16-224
    revision: 7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed
    # The default of is_match. Unset, it is 0.0005 for SigLIP, whose probabilities run low for
    # short texts, and 0.25 for CLIP.
    threshold:
    preload: true
  image_classifier:
    source: microsoft/resnet-50
    revision: 34c2154c194f829b11125337b98c8f5f9965ff19
  embedder:
    source: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  reranker:
    source: cross-encoder/ms-marco-MiniLM-L6-v2
    revision: 233902d25c440f23af6f7d6e94d2946bac0bee0a
  text_classifier:
    source: distilbert/distilbert-base-uncased-finetuned-sst-2-english
    revision: 714eb0fa89d2f80546fda750413ed43d93601a13
  tagger:
    source: dslim/bert-base-NER
    revision: d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc
  # Your own model, as a new function that works like a built-in one (docs/own-models.md):
  # moods:
  #   source: models/moods
  #   publish: {mood: classify_text}

# Named sets of texts for best_matches: a list, or a CSV or Parquet file with `id` and `text`.
candidates:
  # animals: {texts: [a photo of a cat, a photo of a dog]}
  # titles: {file: titles.parquet}

# A section for each of your own functions that asks for one.
settings:
