base:
  '*': [firewall]
  ca: [authority]
  lb: [balancer]
  'app*': [app]
  db: [database]
