version: v2
clean: true
# Struct comes from our own codec: the generated one stops at 33 levels and drops a `__proto__` key.
plugins:
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: server/api/grpc/gen
    opt:
      - outputServices=grpc-js,importSuffix=.js,env=node,comments=false,outputJsonMethods=false
      - outputPartialMethods=false,useDate=string,annotateFilesWithVersion=false,unknownFields=true
      - initializeFieldsAsUndefined=false
      - Mgoogle/protobuf/struct.proto=../../../../../../clients/typescript/src/grpc/struct.js
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: clients/typescript/src/grpc/gen
    opt:
      - outputServices=generic-definitions,importSuffix=.js,comments=false,outputJsonMethods=false
      - useDate=string,annotateFilesWithVersion=false
      - Mgoogle/protobuf/struct.proto=../../../struct.js
