name: benchlock setup
description: Install miniwdl, put the benchlock CLI on PATH, and pull images by digest
inputs:
  miniwdl:
    description: >-
      `auto` keeps the runner's own miniwdl, and installs 1.13.1 where there is none. A version, such as `1.15.0`, is
      installed unless the runner has that very one. `none` installs nothing.
    required: false
    default: auto
  images:
    description: Plans, fixtures, or folders to search for fixtures, whose images are pulled. One a line.
    required: false
  config:
    description: The operator's settings. Without it, `./benchlock.json` is read when it exists.
    required: false
  isolation:
    description: "The engine that gets the images. One of: auto, docker, podman."
    required: false
    default: auto
runs:
  using: composite
  steps:
    - name: Set up benchlock
      shell: bash
      env:
        MINIWDL_VERSION: ${{ inputs.miniwdl }}
        IMAGE_SOURCES: ${{ inputs.images }}
        CONFIG: ${{ inputs.config }}
        ISOLATION: ${{ inputs.isolation }}
        ACTION_FOLDER: ${{ github.action_path }}
      run: bash "$ACTION_FOLDER/setup.sh"
