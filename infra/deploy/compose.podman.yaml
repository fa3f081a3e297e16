# For Podman, which ignores `systempaths=unconfined` from Compose. Docker refuses this name for it.
services:
  turns:
    security_opt: [unmask=ALL]
