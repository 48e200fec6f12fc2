# Put the wheel of annotate-crowd beside this file: pip wheel --no-deps -w THIS_FOLDER YOUR_CLONE
FROM python:3.12-slim
COPY *.whl /wheel/
RUN pip install --no-cache-dir "$(ls /wheel/*.whl)[postgres]"
ENV HOME=/tmp
WORKDIR /lab
ENTRYPOINT ["annotate"]
