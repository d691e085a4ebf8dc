shop:
  domain: shop.example.org
  balancer: 10.77.0.12
  apps: [10.77.0.13, 10.77.0.14]
  database: 10.77.0.15
