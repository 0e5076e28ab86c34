"""The forms in which people write a secret, and those that only look like one."""

import pytest

from compactor.text.redact import Redactor, redact

MIXED, HEX, WORDS = "Rk4tYp7Nc2Qd", "0a1b2c3d4e5f6978" * 2, "orangeteapotmarch"
UUID = "44df7d08-6bc4-4532-bef8-167ea3797cee"

# «» marks what must be masked, and nothing else may be.
SECRET = r"""
DB_PW=«{S}»
MYSQL_PWD=«{S}» mysql
AZURE_SEARCH_KEY=«{H}»
MAIL_KEY=«key-{H}»
HEROKU_KEY=«{U}»
API_KEY_PROD=«{H}»
API_KEY_FRANKFURT=«{H}»
API_TOKEN_2=«{H}»
SMTP_PASS=«letmein»
DBPASS=«letmein»
JWT_SECRET=«my-little-pony»
DB_PASSWORD=«123456»
DB_PASSWORD=«Ab1&rest»
DB_PASSWORD=«Abcd1;{S}»
DB_PASSWORD=«p#ss(w0rd)!»
DB_PASSWORD=«$2x!{S}»
DB_PASSWORD=«-{S}»
DB_PASSWORD="«{S}(9x»"
DB_PASSWORD='«two words»'
DB_PASSWORD="«a\"b{S}»"
DB_PASSWORD="«{S}»
export DB_PASSWORD=«{S}»; git push
export DB_PASSWORD=«{S}»;git push
export DB_PASSWORD=«{S}»&&make
(DB_PASSWORD=«{S}»)
docker run -e "DB_PASSWORD=«{S}»" web
password=«Ab,{S}»
password: «{W}»
password: «swordfish»
POSTGRES_PASSWORD: «my-dev-pw»
password    = «{S}»
password:⇥«{S}»
password: |↵  «{S}»
Password:↵«{S}»
spring.datasource.password=«{S}»
//registry.test/:_authToken=«{U}»
aws_secret_access_key = «wJal/{S}+{S}»
client-key-data: «{S}{S}»
requirepass «{S}»
ENV DB_PASSWORD «{S}»
<password>«letmein»</password>
<add key="ApiKey" value="«{H}»" />
- name: DB_PASSWORD↵  value: «{S}»
{"key": "DB_PASSWORD", "value": "«letmein»"}
{"ParameterKey": "DbPassword", "ParameterValue": "«letmein»"}
{\"password\": \"«letmein»\", \"user\": \"bob\"}
{"auths":{"r":{"auth":"«{S}{S}==»"}}}
Server=db;User Id=sa;Password=«{S}»;Encrypt=true
Uid=sa;Pwd=«{S}»;
Endpoint=sb://x/;SharedAccessKeyName=a;SharedAccessKey=«{S}{S}=»
machine x login bob password «letmein»
postgres://app:«ab/{S}»@db/x
postgres://app:«a#b?{S}»@db/x
smtp://bob@corp.test:«{S}»@smtp.corp.test:587
app:«{S}»@tcp(db:3306)/shop
jdbc:oracle:thin:scott/«tiger»@db:1521
jdbc:mysql://db/x?user=a&password=«{S}»&ssl=true
https://x.test/v1?key=«{H}»&q=1
https://x.test/a?X-Amz-Signature=«{H}»
Cookie: «theme=dark; sid={H}»
Set-Cookie: «PHPSESSID={H}»; Path=/
curl -b '«id={H}»' https://x.test
curl -H 'apikey: «{H}»'
curl -H "X-Api-Key: «{U}»" https://x.test
curl -H 'Authorization: ApiKey «{H}»'
Authorization: «{H}»
curl -H 'Ocp-Apim-Subscription-Key: «{H}»'
curl -H 'PRIVATE-TOKEN: «{S}»'
curl -ubob:«{S}» https://x.test
curl -s https://x.test --user 'bob:«letmein»'
http -a bob:«letmein» x.test
ALTER USER 'a'@'%' IDENTIFIED BY '«{S}»';
create user a identified with caching_sha2_password by '«letmein»'
CREATE ROLE app WITH LOGIN PASSWORD '«letmein»';
CREATE LOGIN app WITH PASSWORD = '«letmein»'
mysql -p«abc123»; git push
mysql -p«abc123»|tee log
mysql --password=«letmein» shop
mongosh -u a -p «{S}»
sqlcmd -S db -U sa -P '«{S}»'
ldapsearch -x -D cn=admin -w «letmein»
sshpass -p «letmein» ssh -p 22 host
openssl rsa -passin pass:«letmein» -in a.pem
keytool -list -storepass «{S}»
htpasswd -bc users bob «letmein»
echo «letmein» | sudo -S ls
echo "«{S}»" | docker login -u ci --password-stdin
gh secret set API_KEY --body «{H}»
aws ssm put-parameter --name /app/db_password --value «letmein»
aws configure set aws_secret_access_key «{S}{S}»
kubectl create secret generic db --from-literal=password=«letmein»
setx API_KEY «{H}»
$env:API_KEY = "«{H}»"
os.environ["API_KEY"] = "«{H}»"
os.getenv("DB_PASSWORD", "«hunter22»")
api_key: str = "«{H}»"
SECRET_KEY = b'«{S}»'
export AZDO_PAT=«{S}»
echo "db:5432:shop:app:«{S}»" >> ~/.pgpass
redis-cli AUTH default «{S}»
net user backup «{S}» /add
connect(user="a", password="«letmein»")
define('DB_PASSWORD', '«{S}»');
'password' => '«letmein»',
const apiKey = `«{H}»`;
var apiKey string = "«{H}»"
token := "«{S}»"
const TOKEN: &str = "«{S}»";
source.setPassword("«hunter22»");
if password == "«hunter22»":
the password is «{W}»
The password is «swordfish».
the password for the staging db is «hunter22», thanks
use password «{S}» for the db
set the password to «Winter2031!» please
my API key is «{H}».
here's the token: «{S}»
the password is “«letmein»”
**Password**: «{S}»
**Password:** `«letmein»`
| password | «{S}» |
user: bob pass: «hunter22»
password：«{S}»
数据库密码是«{S}»，不要提交
Das Passwort ist «{S}»
export PGPASSWORD=$'«{S}»'
DB_PASSWORD=«[{S}»
DB_PASSWORD=«<{S}»
DB_PASSWORD=«{{S}»
DB_PASSWORD=«Ab"{S}»
DB_PASSWORD=«Ab\ {S}»
DB_PASSWORD='«it''s{S}»'
DB_PASSWORD="«&{S}»"
DB_PASSWORD ?= «{S}»
DB_PASSWORD_READONLY=«{W}»
CACHE_PASS=«letmein»
SITE_SECRET=«letmein»
NEXT_SECRET=«{S}»
PROJECT_TOKEN=«{H}»
AZURE_STORAGE_KEY=«{S}{S}==»
API_KEYS=«{H},{S}»
api_keys:↵  - «{H}»
psk="«{S}»"
<key>APIKey</key>↵<string>«{H}»</string>
variable "db_password" {↵  type    = string↵  default = "«letmein»"↵}
{"Name": "/db/password", "Type": "SecureString", "Value": "«letmein»"}
{"db_password": {"sensitive": true, "type": "string", "value": "«letmein»"}}
const char password[] = "«letmein»";
process.env.DB_PASSWORD || '«hunter22»'
SECRET_KEY = (↵    "«{S}»"↵)
get(url, auth=("bob", "«hunter22»"))
DriverManager.getConnection(url, "root", "«hunter22»")
document.cookie = "«sid={H}»"
Authorization: OAuth «{S}»
postgres://app:«123/{S}»@db/x
SET PASSWORD FOR 'bob'@'%' = '«{S}»';
ALTER USER bob IDENTIFIED BY «hunter22»
mysql -u root \↵  -p«letmein» shop
echo "root:«letmein»" | chpasswd
smbclient //srv/share -U bob%«hunter22»
vault login «{S}»
ConvertTo-SecureString "«hunter22»" -AsPlainText
fly secrets set MAILER=«{H}»
echo «{H}» | gh secret set MAILER
A temporary password is generated for root@localhost: «a;b>Cd3e»
Incorrect API key provided: «{H}»
password (staging): «{S}»
my password's «hunter22»
here's the api key - «{H}»
«hunter22» is the password.
log in as admin / «hunter22»
creds are bob:«hunter22»
Password:↵```↵«{S}»↵```
le mot de passe est «{S}»
a senha do banco é «hunter22»
пароль от базы: «hunter22»
비밀번호는 «hunter22» 입니다
wachtwoord: «letmein»
密码改成«hunter22»
use password «hunter22» for host: db1
`DB_PASSWORD=«hunter22»`不要提交这个
DB_PASSWORD='«[a]bcdEFG»'
log in with «{S}», since DB_PASSWORD=«{S}»
"""

HARMLESS = r"""
Never set MAX_TOKEN=4096 in prod.
CONTEXT_TOKEN=8192
--max-token 4096
input_tokens: 123456, output_tokens=99
token_count = 12345678
pad_token='<pad>' and eos_token="</s>"
token: "identifier"
next_page_token={S}
Keep SKIP_PASS=true
num_pass=1000
render_pass=shadow
bypass=cache2x
--- PASS: TestParseV2Header (0.00s)
pass: 120 fail: 0
OLDPWD=/home/dev
PWD=/home/dev/shop
existingSecret: "postgres-auth"
secretName: tls-cert-2031
private_key: id_ed25519
ssh_key: ~/.ssh/id_rsa
credentials: 'same-origin'
credentials: "include"
cache_key={H}
idempotency_key: {U}
public key: {H}
key: {U}
session_id={U}
key={item.id}
key: "user_profile_v2"
STORAGE_KEY = "todos_v2"
NAME_PAT = re.compile(r"[a-z]+")
redis says AUTH failed, and net user backup /delete did not help
primary_key=True
monkey={S}
author: {S}
PASSWORD_MIN_LENGTH=12
password_file=/run/secrets/db
PASSWORD_RESET_URL=https://x.test/reset
password: string;
password: str = Field(min_length=8)
password: Optional[str] = None
password: z.string().min(8),
password: hashedPassword,
password = form.password
password=password,
connect(password=db_password)
password = request.form["password"]
password = await hash(input)
"password": "Password",
"password": "Enter your password"
["password", "email"]
<input type="password" name="password" />
getpass("Password: ")
grep "PASSWORD=" .env; git push "origin"
grep -r "-----BEGIN RSA PRIVATE KEY-----" .; git push
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_password }}"
DB_PASSWORD=
DB_PASSWORD=$(cat file)
DB_PASSWORD=%DB_PASSWORD%
DB_PASSWORD=********
API_KEY=<your key>
API_KEY=your-api-key
API_KEY=sk-...
API_KEY=abcd-...
privateKey: Uint8Array
restored from key: deps-linux-x64-v3-{H}
API_KEY=xxxxxxxx
The password is sha256-hashed before storing.
The password is wrong.
The password is case-insensitive.
the password is automatically rotated
password authentication failed for user bob
Password: must have 8 characters
hash the password with argon2id
the password argon2 settings
the secret is out
the key is consistency
use the --password flag
docker login --password-stdin registry.test
bearer token-based-auth2 flow
Authorization: Bearer $TOKEN
Cookie: theme=dark
the user is identified by email
tests/test_auth.py::test_reset_password: AssertionError404
src/password.py:12: error
docker run -u 1000:1000 img && curl localhost
curl localhost && docker run -u 1000:1000 img
git checkout -b fix/a1b2c3d4e5f6
docker run -p 27017:27017 mongo -p 27017:27017
https://localhost:3000/@scope/pkg
docker://alpine:3@sha256:{H}
mysql -h db -port 3306
mysql -u root -p shop
REFRESH_TOKEN=7days
REQUIRE_PASSWORD=always
API_KEY=process.env.API_KEY
password: User's password
das Passwort ist abgelaufen
la contraseña es obligatoria
Revert the password change in {H}
the API key leak was fixed in commit: {H}
API key id: {S}
reset the password for account {S}
argon2id is the password hasher
login with Google/GitHub
login: src/v2beta1/form.ts
login("bob", password)
vault login -method=oidc
fly secrets set LOG_LEVEL=debug
echo "password=" ; echo "done"
"""


def forms(block):
    for mark, text in {"{S}": MIXED, "{H}": HEX, "{W}": WORDS, "{U}": UUID, "⇥": "\t"}.items():
        block = block.replace(mark, text)
    return [line.replace("↵", "\n") for line in block.strip().split("\n")]


@pytest.mark.parametrize("form", forms(SECRET))
def test_the_secret_is_masked_and_nothing_else(form):
    parts = form.replace("»", "«").split("«")
    masked = "[redacted]".join(parts[::2])
    assert redact("".join(parts)) == masked
    assert redact(masked) == masked


@pytest.mark.parametrize("form", forms(HARMLESS))
def test_what_only_looks_like_a_secret_stays(form):
    assert redact(form) == form


@pytest.mark.parametrize("label", ["key", "name", "Name"])
def test_a_tool_can_name_a_value_in_another_field(label):
    data = [{"value": "plain", label: "DB_PASSWORD"}, {label: "DB_HOST", "value": "plain"}]
    assert Redactor().values(data) == [{"value": "[redacted]", label: "DB_PASSWORD"}, data[1]]


def test_a_long_key_is_masked_to_its_end():
    assert redact(f"API_KEY={MIXED * 300}== next") == "API_KEY=[redacted] next"
