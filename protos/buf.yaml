version: v2
lint:
  use: [STANDARD, COMMENTS]
  except:
    # AIP-131 to AIP-135: standard methods return the resource itself, or Empty.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
    # Fields and methods are documented; a line on every request wrapper would only repeat its name.
    - COMMENT_MESSAGE
  rpc_allow_google_protobuf_empty_responses: true
breaking:
  use: [WIRE_JSON]
