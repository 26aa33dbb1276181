replicacount: 3
