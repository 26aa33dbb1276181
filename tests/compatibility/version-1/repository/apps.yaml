apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: one
spec: {
   "project": "default",
   "destination": {
    "name": "in-cluster",
    "namespace": "shop"
   },
   "source": {
    "repoURL": "https://git.example.com/team/deploy.git",
    "targetRevision": "HEAD",
    "path": "broken"
   }
  }
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: two
spec: {
   "project": "default",
   "destination": {
    "name": "in-cluster",
    "namespace": "shop"
   },
   "source": {
    "repoURL": "https://git.example.com/team/deploy.git",
    "targetRevision": "HEAD",
    "path": "broken"
   }
  }
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: three
spec: {
   "project": "default",
   "destination": {
    "name": "in-cluster",
    "namespace": "shop"
   },
   "source": {
    "repoURL": "https://git.example.com/team/deploy.git",
    "targetRevision": "HEAD",
    "path": "twice"
   }
  }
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: four
spec: {
   "project": "default",
   "destination": {
    "name": "in-cluster",
    "namespace": "shop"
   },
   "source": {
    "repoURL": "https://git.example.com/team/deploy.git",
    "targetRevision": "HEAD",
    "path": "twice"
   }
  }
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: five
spec: {
   "project": "default",
   "destination": {
    "name": "in-cluster",
    "namespace": "shop"
   },
   "source": {
    "repoURL": "https://git.example.com/team/deploy.git",
    "targetRevision": "HEAD",
    "path": "gone"
   }
  }
