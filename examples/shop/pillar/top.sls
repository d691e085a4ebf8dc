base:
  '*': [shop]
  ca: [signing]
  'app* or db': [database]
