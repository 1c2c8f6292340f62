nsem: false
