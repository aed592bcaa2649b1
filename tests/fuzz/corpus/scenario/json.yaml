{"steps": 1, "dynamic": [{"name": "\ud83d\ude00 \"é\"", "sphere": {"radius": 1e0}}]}
