grants:
  - id: memory-use
    roles: [developer]
    capabilities: [memory.read, memory.write]
  - id: memory-delete
    roles: [developer]
    capabilities: [memory.delete]
    approval: { roles: [lead] }
