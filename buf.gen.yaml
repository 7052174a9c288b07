version: v2
clean: true
# The service imports the client's code. It refuses a request with `_unknownFields`, as it does over HTTP.
# Struct comes from our own codec: the generated one stops at 33 levels and drops a `__proto__` key.
plugins:
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: clients/typescript/src/grpc/gen
    opt:
      - outputServices=generic-definitions,importSuffix=.js,comments=false,outputJsonMethods=false
      - useDate=string,annotateFilesWithVersion=false,unknownFields=true,initializeFieldsAsUndefined=false
      - Mgoogle/protobuf/struct.proto=../../../struct.js
