version: v2
lint:
  use:
    - STANDARD
breaking:
  use:
    - WIRE_JSON
    # The log outlives a release, and WIRE_JSON alone lets an event type vanish or be renamed.
    - PACKAGE_MESSAGE_NO_DELETE
