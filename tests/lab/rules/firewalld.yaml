lab: --systemd
setup: |
  echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
  apt-get update && apt-get install -qy --no-install-recommends firewalld netbase
  systemctl start firewalld
  firewall-cmd --permanent --zone=work --add-port=85/tcp
  firewall-cmd --reload
# firewalld writes a file, and a backup of it, in its own way. What counts is what they say.
ignore: [etc/firewalld, etc/firewalld/*]
observe: cat /etc/firewalld/*/*.xml
observe_undo: cat /etc/firewalld/*/*.xml; firewall-cmd --zone=work --list-ports
rows:
  - state: firewalld.present
    args: {name: work, ports: [80-90/tcp]}
    drift: firewall-cmd --zone=work --remove-port=82/tcp
    verify: firewall-cmd --zone=work --query-port=82/tcp
  - state: firewalld.service
    args: {name: app, ports: [8000/tcp]}
    drift: firewall-cmd --permanent --service=app --add-port=1/udp
    verify: "firewall-cmd --info-service=app | grep -x '  ports: 8000/tcp'"
