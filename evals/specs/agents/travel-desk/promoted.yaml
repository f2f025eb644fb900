agent: travel-desk
revision: 2
specPath: agents/travel-desk/revisions/000002.yaml
