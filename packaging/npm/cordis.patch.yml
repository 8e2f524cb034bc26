# `graphflow install` writes a row of the same id, which then takes the place of this one.
- insert:
    - id: graphflow
      name: graphflow
    - id: graphflow-skills
      name: "@deepseek-ai/dsh-skill-filesystem"
      config:
        providerName: graphflow
        includeDefaultRoots: false
        watch: false
        bundledSkillDir: !!js process.getBuiltinModule('node:module').createRequire(baseUrl).resolve('graphflow/package.json').replace(/package\.json$/, 'skills')
