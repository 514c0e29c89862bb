# A first look at a zone that has records already: the changes appear in status.plan, and none is
# made. Without dryRun, the listed names would be taken over, and removed again with this resource.
apiVersion: caos.ch/v1
kind: Networking
metadata:
  name: trial
spec:
  networking:
    spec:
      domain: example.org
      dryRun: true
      ownerId: staging
      adoption: Overwrite
      deletionPolicy: Delete
      credentials:
        existingapitoken: {name: cloudflare, key: token}
      originCertificate:
        enabled: false
      additionalSubdomains:
        - {subdomain: staging, type: A, ip: 203.0.113.30, ttl: 300}
        - {subdomain: "*.staging", type: CNAME, ip: staging.example.org}
