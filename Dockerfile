FROM python:3.11-slim AS build
RUN python -m venv /opt/holdout
COPY requirements.txt /source/
RUN /opt/holdout/bin/pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN /opt/holdout/bin/pip install --no-cache-dir --no-deps /source

FROM python:3.11-slim
COPY --from=build /opt/holdout /opt/holdout
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home holdout && install -d -o holdout -g holdout -m 700 /data
ENV PATH=/opt/holdout/bin:$PATH HOLDOUT_DATA_DIR=/data HOLDOUT_PUBLISHED_AT=8000
USER holdout
WORKDIR /home/holdout
VOLUME /data
EXPOSE 8000
CMD ["holdout", "serve", "--host", "0.0.0.0"]
