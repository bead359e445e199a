# yaml-language-server: $schema=schemas/config.schema.json
#
# Settings for everyone who works in this repository. They outrank each person's own
# prr/config.yaml. `prr doctor` shows the providers that you have.
version: 1

# Choose a provider's model. A provider of your own, or another address, needs `prr trust`.
# providers:
#   claude: {model: opus}
#   codex: {effort: high}

# Give a role to a provider, in every recipe that has that role.
# roles:
#   judge: claude
